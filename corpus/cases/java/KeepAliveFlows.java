import java.util.*;
import java.util.concurrent.*;
import java.util.function.*;
import java.util.logging.*;
import java.util.stream.*;

/** The ways by which a value reaches a weak reference or holds a finalizer. */
public class KeepAliveFlows extends Watching {
    // Through the fields and getters of an object.

    public static void fieldOfLocal() throws Exception {
        Object token = new Object();
        Box b = new Box(token);
        watch(b.value);
        b.value = null;
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    static class Rec { private final Object value; Rec(Object value) { this.value = value; } Object value() { return value; } }

    public static void ownGetter() throws Exception {
        Object token = new Object();
        watch(new Rec(token).value());
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    static class Box { Object value; Box(Object value) { this.value = value; } }
    static void watchValue(Box box) { watch(box.value); }

    public static void partOfArgument() throws Exception {
        Object token = new Object();
        watchValue(new Box(token));
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    static void watchRec(Rec r) { watch(r.value()); }

    public static void recordPart() throws Exception {
        Object token = new Object();
        watchRec(new Rec(token));
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    static void watchDeep(Rec r) { watch(((Rec) r.value()).value()); }

    public static void deepPart() throws Exception {
        Object token = new Object();
        watchDeep(new Rec(new Rec(token)));
        long later = System.nanoTime(), l2 = System.nanoTime(), l3 = System.nanoTime();
        collect();
        sink += l3 + l2 + later + l3 + l2;
        check(watched.get() != null, later);
    }

    static class Bld { Object t; Bld target(Object t) { this.t = t; return this; } void build() { watch(t); } }

    public static void builder() throws Exception {
        Object token = new Object();
        new Bld().target(token).build();
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    public static void anonymousCaptures() throws Exception {
        Object token = new Object();
        new Runnable() { public void run() { watch(token); } }.run();
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    static class Outer { class Inner { void attach() { watch(Outer.this); } } }

    public static void innerWatchesOuter() throws Exception {
        Outer outer = new Outer();
        outer.new Inner().attach();
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    static class Pair { final Object left = new Object(); }

    public static void aliasByGetter() throws Exception {
        Pair p = new Pair();
        Object keep = p.left;
        watch(p.left);
        p = null;
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    static class Rejected extends Exception { Object item; Rejected(Object i) { item = i; } }
    static void reject(Object o) throws Rejected { throw new Rejected(o); }

    public static void exceptionPayload() throws Exception {
        Object token = new Object();
        try { reject(token); } catch (Rejected e) { watch(e.item); e.item = null; }
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    // Into a weak collection that was made elsewhere.

    static class ACache { final Map<Object, String> m; ACache(Map<Object, String> m) { this.m = m; } void add(Object k) { m.put(k, "x"); } }
    static class WCache extends ACache { WCache() { super(new WeakHashMap<>()); } }
    static final WCache cache = new WCache();

    public static void weakBySuperConstructor() throws Exception {
        Object token = new Object();
        cache.add(token);
        long later = System.nanoTime();
        collect();
        check(cache.m.keySet().iterator().hasNext(), later);
    }

    static class Reg { Map<Object, String> m; void set(Map<Object, String> m) { this.m = m; } void add(Object k) { m.put(k, "x"); } }
    static final Reg reg = new Reg();
    static { reg.set(new WeakHashMap<>()); }

    public static void weakInjectedSetter() throws Exception {
        Object token = new Object();
        reg.add(token);
        long later = System.nanoTime();
        collect();
        check(reg.m.keySet().iterator().hasNext(), later);
    }

    static final Map<String, Map<Object, String>> maps = new HashMap<>();

    public static void mapOfWeakMaps() throws Exception {
        Object token = new Object();
        maps.put("a", new WeakHashMap<>());
        maps.get("a").put(token, "x");
        long later = System.nanoTime();
        collect();
        check(maps.get("a").keySet().iterator().hasNext(), later);
    }

    static final Map<String, Set<Object>> topics = new HashMap<>();

    public static void mapOfWeakSets() throws Exception {
        Object token = new Object();
        topics.computeIfAbsent("a", k -> Collections.newSetFromMap(new WeakHashMap<>())).add(token);
        long later = System.nanoTime();
        collect();
        check(topics.get("a").iterator().hasNext(), later);
    }

    static final Map<Object, String>[] stripes = new Map[1];
    static { for (int i = 0; i < 1; i++) stripes[i] = new WeakHashMap<>(); }

    public static void weakStriped() throws Exception {
        Object token = new Object();
        stripes[0].put(token, "x");
        long later = System.nanoTime();
        collect();
        check(stripes[0].keySet().iterator().hasNext(), later);
    }

    static final ThreadLocal<Map<Object, String>> perThread = ThreadLocal.withInitial(WeakHashMap::new);

    public static void weakInThreadLocal() throws Exception {
        Object token = new Object();
        perThread.get().put(token, "x");
        long later = System.nanoTime();
        collect();
        check(perThread.get().keySet().iterator().hasNext(), later);
    }

    static final Set<Object> weakSet = Collections.newSetFromMap(new WeakHashMap<>());

    public static void weakBoundRef() throws Exception {
        Object token = new Object();
        List.of(token).forEach(weakSet::add);
        long later = System.nanoTime();
        collect();
        check(weakSet.iterator().hasNext(), later);
    }

    public static void lambdaPutsInCapturedWeakMap() throws Exception {
        Map<Object, String> m = new WeakHashMap<>();
        Object token = new Object();
        List.of(token).forEach(t -> m.put(t, "x"));
        long later = System.nanoTime();
        collect();
        check(m.keySet().iterator().hasNext(), later);
    }

    static Map<Object, String> copy;

    public static void weakCopyConstructor() throws Exception {
        Object token = new Object();
        copy = new WeakHashMap<>(Map.of(token, "x"));
        long later = System.nanoTime();
        collect();
        check(copy.keySet().iterator().hasNext(), later);
    }

    static Map<Object, String> collected;

    public static void weakByToMap() throws Exception {
        Object token = new Object();
        collected = Stream.of(token).collect(Collectors.toMap(k -> k, k -> "x", (a, b) -> a, WeakHashMap::new));
        long later = System.nanoTime();
        collect();
        check(collected.keySet().iterator().hasNext(), later);
    }

    // From the program's implementation of a library's interface.

    static final Supplier<Object> maker = Base::new;

    public static void supplierInField() throws Exception {
        Object made = maker.get();
        long later = System.nanoTime();
        collect();
        check(!Base.released.get(), later);
    }

    static final Map<String, Supplier<Object>> makers = Map.of("a", Base::new);

    public static void suppliersInMap() throws Exception {
        Object made = makers.get("a").get();
        long later = System.nanoTime();
        collect();
        check(!Base.released.get(), later);
    }

    static final Supplier<Conn> connect = RealConn::new;

    public static void interfaceFromSupplier() throws Exception {
        Conn keep = connect.get();
        long later = System.nanoTime();
        collect();
        check(!Base.released.get(), later);
    }

    static final Function<String, Object> opener = n -> new Base();

    public static void functionInField() throws Exception {
        Object made = opener.apply("a");
        long later = System.nanoTime();
        collect();
        check(!Base.released.get(), later);
    }

    static final LongFunction<Object> quieter = n -> { Logger l = Logger.getLogger("c." + n); l.setLevel(Level.OFF); return l; };

    public static void functionGivesLogger() throws Exception {
        Object keep = quieter.apply(1);
        long later = System.nanoTime();
        collect();
        check(Logger.getLogger("c.1").getLevel() == Level.OFF, later);
    }

    static class Source implements Iterable<Object> { public Iterator<Object> iterator() { return new Iterator<Object>() { public boolean hasNext() { return true; } public Object next() { return new Base(); } }; } }

    public static void ownIterator() throws Exception {
        Object made = new Source().iterator().next();
        long later = System.nanoTime();
        collect();
        check(!Base.released.get(), later);
    }

    static final ThreadLocal<Object> local = ThreadLocal.withInitial(Base::new);

    public static void threadLocalInitial() throws Exception {
        Object made = local.get();
        local.remove();
        long later = System.nanoTime();
        collect();
        check(!Base.released.get(), later);
    }

    // Through a callback that is not made at the call.

    static Consumer<Object> watcher() { return t -> watch(t); }

    public static void lambdaFromFactory() throws Exception {
        Object token = new Object();
        List.of(token).forEach(watcher());
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    public static void lambdaInLocalMerge() throws Exception {
        Object token = new Object();
        Consumer<Object> c = enabled() ? t -> watch(t) : t -> {};
        List.of(token).forEach(c);
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    public static void anonymousToForEach() throws Exception {
        Object token = new Object();
        List.of(token).forEach(new Consumer<Object>() { public void accept(Object t) { watch(t); } });
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    static CompletableFuture<Object> listen() { CompletableFuture<Object> f = new CompletableFuture<>(); f.thenAccept(t -> watch(t)); return f; }

    public static void futureCompletedLater() throws Exception {
        Object token = new Object();
        listen().complete(token);
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    // From one parameter into another.

    static void copy(Box from, Box to) { to.value = from.value; }

    public static void copiedField() throws Exception {
        Box b = new Box(null);
        copy(new Box(new Base()), b);
        long later = System.nanoTime();
        collect();
        check(!Base.released.get(), later);
    }

    static void addTo(int a, int b, int c, int d, List<Object> out, Object o) { out.add(o); }

    public static void fourthOutParameter() throws Exception {
        List<Object> out = new ArrayList<>();
        addTo(1, 2, 3, 4, out, new Base());
        long later = System.nanoTime(), l2 = System.nanoTime(), l3 = System.nanoTime();
        collect();
        sink += l3 + l2 + later + l3 + l2;
        check(!Base.released.get(), later);
    }

    // Through library methods that may return an argument.

    public static void requireNonNullElse() throws Exception {
        Object token = new Object();
        watch(Objects.requireNonNullElse(null, token));
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    public static void classCast() throws Exception {
        Object token = new Object();
        watch(Object.class.cast(token));
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    public static void stringValueOf() throws Exception {
        Object token = new String(new char[] {'k'});
        watch(String.valueOf(token));
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    static String normal(String key) { return key.toLowerCase().concat(""); }

    public static void stringUnchanged() throws Exception {
        String token = "k" + System.nanoTime();
        watch(normal(token));
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    // Handed over through a static field or a container in one.

    static Object pending;
    static void flush() { watch(pending); pending = null; }

    public static void fieldThenWatch() throws Exception {
        Object token = new Object();
        pending = token;
        flush();
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    static final Queue<Object> queue = new ArrayDeque<>();
    static void drain() { watch(queue.poll()); }

    public static void queueThenWatch() throws Exception {
        Object token = new Object();
        queue.add(token);
        drain();
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    static final ThreadLocal<Object> current = new ThreadLocal<>();
    static void watchCurrent() { watch(current.get()); current.remove(); }

    public static void threadLocalHandOver() throws Exception {
        Object token = new Object();
        current.set(token);
        watchCurrent();
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    public static void takenFromField() throws Exception {
        shelf = new Object();
        watch(shelf);
        Object keep = shelf;
        shelf = null;
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    static final Queue<Object> pool = new ArrayDeque<>();

    public static void takenFromPool() throws Exception {
        pool.add(new Base());
        Object lease = pool.poll();
        long later = System.nanoTime();
        collect();
        check(!Base.released.get(), later);
    }

    interface Conn {}
    static class RealConn extends Base implements Conn {}
    static final Queue<Conn> conns = new ArrayDeque<>();

    public static void interfaceFromPool() throws Exception {
        conns.add(new RealConn());
        Conn keep = conns.poll();
        long later = System.nanoTime();
        collect();
        check(!Base.released.get(), later);
    }

    static final Map<String, Object> sessions = new HashMap<>();
    static void open(String n) { sessions.put(n, new Base()); }

    public static void removedFromMap() throws Exception {
        open("a");
        Object session = sessions.remove("a");
        long later = System.nanoTime();
        collect();
        check(!Base.released.get(), later);
    }

    static class Shelf { static final Shelf INSTANCE = new Shelf(); final List<Object> all = new ArrayList<>(); void stock() { all.add(new Base()); } Object take() { return all.remove(0); } }

    public static void takeFromOwnList() throws Exception {
        Shelf.INSTANCE.stock();
        Object keep = Shelf.INSTANCE.take();
        long later = System.nanoTime();
        collect();
        check(!Base.released.get(), later);
    }

    // Taken out of a weak collection.

    public static void keyFromWeakMap() throws Exception {
        shelf = new Object();
        names.put(shelf, "x");
        Object key = names.keySet().iterator().next();
        shelf = null;
        long later = System.nanoTime();
        collect();
        check(names.keySet().iterator().hasNext(), later);
    }

    public static void snapshotOfWeakMap() throws Exception {
        shelf = new Object();
        names.put(shelf, "x");
        List<Object> snapshot = new ArrayList<>(names.keySet());
        shelf = null;
        long later = System.nanoTime();
        collect();
        check(names.keySet().iterator().hasNext(), later);
    }

    /** As in a library, nothing in sight calls the method that takes the snapshot. */
    public static void snapshotOfWeakParameter() throws Exception {
        WeakHashMap<Object, String> given = new WeakHashMap<>();
        shelf = new Object();
        given.put(shelf, "x");
        Class<?>[] parameters = {WeakHashMap.class};
        Object holds = KeepAliveFlows.class.getDeclaredMethod("snapshotOfWeakParameter$take", parameters).invoke(null, given);
        check((Boolean) holds, 0);
    }

    static boolean snapshotOfWeakParameter$take(WeakHashMap<Object, String> given) throws Exception {
        List<Object> snapshot = new ArrayList<>(given.keySet());
        shelf = null;
        long later = System.nanoTime();
        collect();
        return given.keySet().iterator().hasNext() && later != 0;
    }

    // A caught exception that holds something with a finalizer.

    static class Failure extends Exception { final Object handle = new Base(); }
    static void fail() throws Failure { throw new Failure(); }

    public static void exceptionHoldsHandle() throws Exception {
        try { fail(); } catch (Failure failure) { long later = System.nanoTime(); collect(); check(!Base.released.get(), later); }
    }
}
