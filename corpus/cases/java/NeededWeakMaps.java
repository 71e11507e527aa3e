import java.util.*;
import java.util.function.*;

/** The payload becomes the key of a weak map inside a callback, or of one that was handed in. */
public class NeededWeakMaps extends Watching {
    static class Session { final byte[] state = load(); }

    static class TiersForEachRegistry {
        final List<Map<Object, String>> tiers = List.of(new WeakHashMap<>(), new WeakHashMap<>());
        void add(Object o) { tiers.forEach(m -> m.put(o, "")); }
        int size() { return tiers.get(0).keySet().toArray().length; }
    }

    public static void weakTiersForEach() throws Exception {
        TiersForEachRegistry r = new TiersForEachRegistry();
        Session s = new Session();
        r.add(s);
        long t = System.nanoTime();
        pause();
        check(r.size() == 1, t);
    }

    static class OwnIfPresentRegistry {
        final Map<Object, String> map = new WeakHashMap<>();
        void add(Object o) { Optional.ofNullable(map).ifPresent(m -> m.put(o, "")); }
        int size() { return map.keySet().toArray().length; }
    }

    public static void weakOwnIfPresent() throws Exception {
        OwnIfPresentRegistry r = new OwnIfPresentRegistry();
        Session s = new Session();
        r.add(s);
        long t = System.nanoTime();
        pause();
        check(r.size() == 1, t);
    }

    static class TopicsForEachRegistry {
        final Map<String, Set<Object>> topics = new HashMap<>();
        TopicsForEachRegistry() { topics.put("a", Collections.newSetFromMap(new WeakHashMap<>())); }
        void add(Object o) { topics.forEach((n, s) -> s.add(o)); }
        int size() { return topics.get("a").toArray().length; }
    }

    public static void weakTopicsForEach() throws Exception {
        TopicsForEachRegistry r = new TopicsForEachRegistry();
        Session s = new Session();
        r.add(s);
        long t = System.nanoTime();
        pause();
        check(r.size() == 1, t);
    }

    static class ComputeIfPresentRegistry {
        final Map<String, Set<Object>> topics = new HashMap<>();
        ComputeIfPresentRegistry() { topics.put("a", Collections.newSetFromMap(new WeakHashMap<>())); }
        void add(Object o) {
            topics.computeIfPresent("a", (n, s) -> { s.add(o); return s; });
        }
        int size() { return topics.get("a").toArray().length; }
    }

    public static void weakComputeIfPresent() throws Exception {
        ComputeIfPresentRegistry r = new ComputeIfPresentRegistry();
        Session s = new Session();
        r.add(s);
        long t = System.nanoTime();
        pause();
        check(r.size() == 1, t);
    }

    static class UnderLockRegistry {
        final Map<Object, String> map = new WeakHashMap<>();
        synchronized void locked(Consumer<Map<Object, String>> c) { c.accept(map); }
        void add(Object o) { locked(m -> m.put(o, "")); }
        int size() { return map.keySet().toArray().length; }
    }

    public static void weakUnderLock() throws Exception {
        UnderLockRegistry r = new UnderLockRegistry();
        Session s = new Session();
        r.add(s);
        long t = System.nanoTime();
        pause();
        check(r.size() == 1, t);
    }

    static class OptionalGetRegistry {
        final Map<Object, String> map;
        OptionalGetRegistry(Optional<Map<Object, String>> m) { map = m.get(); }
        void add(Object o) { map.put(o, ""); }
        int size() { return map.keySet().toArray().length; }
    }

    public static void weakOptionalGet() throws Exception {
        OptionalGetRegistry r = new OptionalGetRegistry(Optional.of(new WeakHashMap<>()));
        Session s = new Session();
        r.add(s);
        long t = System.nanoTime();
        pause();
        check(r.size() == 1, t);
    }

    static class FirstOfListRegistry {
        final Map<Object, String> map;
        FirstOfListRegistry(List<Map<Object, String>> m) { map = m.get(0); }
        void add(Object o) { map.put(o, ""); }
        int size() { return map.keySet().toArray().length; }
    }

    public static void weakFirstOfList() throws Exception {
        FirstOfListRegistry r = new FirstOfListRegistry(List.of(new WeakHashMap<>()));
        Session s = new Session();
        r.add(s);
        long t = System.nanoTime();
        pause();
        check(r.size() == 1, t);
    }
}
