import java.lang.ref.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.function.*;
import java.util.stream.*;

/** The payload is weakly referred to, or a library still has it, by a way that is easy to miss. */
public class NeededLibrary extends Watching {
    static class Session { final byte[] state = load(); }

    static class Tracker {
        private final Set<Session> open;
        Tracker() { this(WeakHashMap::new); }
        Tracker(Supplier<Map<Session, Boolean>> maps) { open = Collections.newSetFromMap(maps.get()); }
        void track(Session s) { open.add(s); }
    }

    public static void trackedInSuppliedWeakMap() throws Exception {
        Tracker tracker = new Tracker();
        Session session = new Session();
        tracker.track(session);
        long start = System.nanoTime();
        pause();
        check(tracker.open.size() == 1, start);
    }

    static class Registry {
        final Map<Session, String> roles;
        Registry(Map<Session, String> roles) { this.roles = Objects.requireNonNull(roles); }
        void add(Session s) { roles.put(s, "guest"); }
    }

    static class WeakRegistry extends Registry {
        WeakRegistry() { super(Collections.synchronizedMap(new WeakHashMap<>())); }
    }

    public static void weakMapGivenToSuperclass() throws Exception {
        Registry registry = new WeakRegistry();
        Session session = new Session();
        registry.add(session);
        long start = System.nanoTime();
        pause();
        check(registry.roles.size() == 1, start);
    }

    public static void weakSetByCollector() throws Exception {
        List<Session> sessions = List.of(new Session());
        Set<Session> open = sessions.stream().collect(Collectors.toCollection(() -> Collections.newSetFromMap(new WeakHashMap<>())));
        long start = System.nanoTime();
        pause();
        check(open.size() == 1, start);
    }

    public static void weakMapByToMap() throws Exception {
        List<Session> sessions = List.of(new Session());
        Map<Session, String> roles = sessions.stream().collect(Collectors.toMap(s -> s, s -> "guest", (a, b) -> a, WeakHashMap::new));
        pause();
        check(roles.size() == 1, 0);
    }

    interface Listener { void changed(); }

    static class Bus {
        final List<WeakReference<Listener>> listeners = new CopyOnWriteArrayList<>();
        void subscribe(Listener l) { listeners.add(new WeakReference<>(l)); }
        int fire() { int n = 0; for (WeakReference<Listener> r : listeners) { Listener l = r.get(); if (l != null) { l.changed(); n++; } } return n; }
    }

    static class Plugin implements Listener { final byte[] model = load(); public void changed() {} }

    public static void workerHoldsLatestLease() throws Exception {
        Bus bus = new Bus();
        BlockingQueue<Listener> updates = new LinkedBlockingQueue<>();
        workerHoldsLatestLease$publish(updates, bus);
        try { workerHoldsLatestLease$loop(updates); } catch (InterruptedException e) { check(bus.fire() == 1, 0); }
    }

    static void workerHoldsLatestLease$loop(BlockingQueue<Listener> updates) throws InterruptedException {
        Listener current = null;
        while (true) { current = updates.take(); current.changed(); }
    }

    static void workerHoldsLatestLease$publish(Queue<Listener> updates, Bus bus) { Plugin p = new Plugin(); bus.subscribe(p); updates.add(p); }

    static class Subscriber { final byte[] state = load(); Subscriber() { watch(this); } }

    public static void workerKeepsActiveSubscriber() throws Exception {
        BlockingQueue<Subscriber> q = new LinkedBlockingQueue<>(); q.add(new Subscriber());
        try { workerKeepsActiveSubscriber$loop(q); } catch (InterruptedException e) { check(watched.get() != null, 0); }
    }

    static void workerKeepsActiveSubscriber$loop(BlockingQueue<Subscriber> q) throws InterruptedException {
        Subscriber active = null;
        while (true) { active = q.take(); use(active); }
    }

    public static void textByToString() throws Exception {
        String text = "x".repeat(SIZE);
        String body = Objects.toString(text, "");
        serve();
        use(body);
    }

    static <T> T remembered(Supplier<T> maker) { T made = maker.get(); shelf = made; return made; }

    static <T> T cached(Map<String, T> cache, Supplier<T> maker) {
        T made = maker.get();
        cache.put("last", made);
        return made;
    }

    public static void helperRemembersResult() throws Exception {
        byte[] data = remembered(() -> load());
        use(data);
        serve();
    }

    public static void helperCachesResult() throws Exception {
        Map<String, byte[]> cache = new HashMap<>();
        byte[] data = cached(cache, () -> load());
        use(data);
        serve();
        use(cache);
    }

    public static void textInLiveJoiner() throws Exception {
        String text = "x".repeat(SIZE);
        StringJoiner page = new StringJoiner("\n");
        page.add(text);
        serve();
        use(page);
    }
}
