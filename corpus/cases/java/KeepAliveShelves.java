import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;

/** One method leaves something watched in a field or a container, and another takes it out. */
public class KeepAliveShelves extends Watching {
    static byte[] key;
    static void loadKey() { key = new byte[32]; watch(key); }

    public static void bytesFromStatic() throws Exception {
        loadKey();
        byte[] k = key;
        key = null;
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    static String sessionId;
    static void newSession() { sessionId = UUID.randomUUID().toString(); watch(sessionId); }

    public static void stringFromStatic() throws Exception {
        newSession();
        String s = sessionId;
        sessionId = null;
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    static final Map<String, Object> settings = new HashMap<>();
    static void fillSettings() { Object o = new Object(); watch(o); settings.put("a", o); }

    public static void replacedInMap() throws Exception {
        fillSettings();
        Object previous = settings.put("a", "new");
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    static final List<Object> slots = new ArrayList<>();
    static void fillSlots() { Object o = new Object(); watch(o); slots.add(o); }

    public static void replacedInList() throws Exception {
        fillSlots();
        Object previous = slots.set(0, null);
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    static final AtomicReference<Object> latest = new AtomicReference<>();
    static void fillLatest() { Object o = new Object(); watch(o); latest.set(o); }

    public static void getAndSet() throws Exception {
        fillLatest();
        Object previous = latest.getAndSet(null);
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    static final AtomicReference<Object> owner = new AtomicReference<>();
    static void fillOwner() { Object o = new Object(); watch(o); owner.set(o); }

    public static void compareAndSet() throws Exception {
        fillOwner();
        Object previous = owner.get();
        owner.compareAndSet(previous, null);
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    static final List<Object> subscribers = new ArrayList<>();
    static void subscribe() { Object o = new Object(); watch(o); subscribers.add(o); }

    public static void snapshotThenClear() throws Exception {
        subscribe();
        List<Object> snapshot = new ArrayList<>(subscribers);
        subscribers.clear();
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    static final List<Object> observers = new ArrayList<>();
    static void observe() { Object o = new Object(); watch(o); observers.add(o); }

    public static void toArrayThenClear() throws Exception {
        observe();
        Object[] snapshot = observers.toArray();
        observers.clear();
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    static final BlockingQueue<Object> jobs = new LinkedBlockingQueue<>();
    static void fillJobs() { Object o = new Object(); watch(o); jobs.add(o); }

    public static void drainTo() throws Exception {
        fillJobs();
        List<Object> batch = new ArrayList<>();
        jobs.drainTo(batch);
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    static Object context;
    static void enter() { context = new Object(); watch(context); }
    static Object swapContext(Object n) { Object o = context; context = n; return o; }

    public static void swappedByHelper() throws Exception {
        enter();
        Object outer = swapContext(null);
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    static class Pile { Object[] a = new Object[4]; int n; void push(Object o) { a[n++] = o; } Object pop() { Object o = a[--n]; a[n] = null; return o; } }
    static final Pile pile = new Pile();
    static void fillPile() { Object o = new Object(); watch(o); pile.push(o); }

    public static void ownStackPop() throws Exception {
        fillPile();
        Object o = pile.pop();
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    static class Busy extends Exception { Object h; Busy(Object h) { this.h = h; } }
    static Busy busy() { return new Busy(new Base()); }
    static void failBusy() throws Busy { throw busy(); }

    public static void exceptionFromFactory() throws Exception {
        Exception kept = null;
        try { failBusy(); } catch (Busy e) { kept = e; }
        long later = System.nanoTime();
        collect();
        check(!Base.released.get(), later);
    }

    static final List<Object> waiting = new ArrayList<>();
    static void enqueue() { Object o = new Object(); watch(o); waiting.add(o); }

    public static void takenSizedFromStatic() throws Exception {
        enqueue();
        Object[] keep = new Object[1 << 20];
        keep[0] = waiting.remove(0);
        long later = System.nanoTime();
        System.gc();
        System.runFinalization();
        check(watched.get() != null, later);
    }

    static final Deque<Object> deque = new ArrayDeque<>();
    static void fillDeque() { Object o = new Object(); watch(o); deque.add(o); }

    public static void listOfTaken() throws Exception {
        fillDeque();
        Object[] keep = {deque.poll()};
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    static final Map<String, Object> byName = new HashMap<>();
    static void fillByName() { Object o = new Object(); watch(o); byName.put("a", o); }

    public static void viewEmptied() throws Exception {
        fillByName();
        Object o = byName.values().iterator().next();
        byName.clear();
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    static final Map<String, Object> registry = new HashMap<>();
    static Map<String, Object> registry() { return registry; }
    static void fillRegistry() { Object o = new Object(); watch(o); registry.put("a", o); }

    public static void getterEmptied() throws Exception {
        fillRegistry();
        Object o = registry().get("a");
        registry().clear();
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    static final ThreadLocal<Object> perThread = new ThreadLocal<>();
    static void fillPerThread() { Object o = new Object(); watch(o); perThread.set(o); }

    public static void threadLocalSetNull() throws Exception {
        fillPerThread();
        Object o = perThread.get();
        perThread.set(null);
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    static List<Object> current;
    static void fillCurrent() { Object o = new Object(); watch(o); current = new ArrayList<>(List.of(o)); }

    public static void containerFieldNulled() throws Exception {
        fillCurrent();
        Object o = current.get(0);
        current = null;
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    static final Deque<Object> inbox = new ArrayDeque<>();
    static void accept() { Object o = new Object(); watch(o); inbox.add(o); }

    public static void largeBatchOfRemoved() throws Exception {
        accept();
        List<Object> batch = new ArrayList<>(500_000);
        while (!inbox.isEmpty()) batch.add(inbox.poll());
        use(batch);
        long later = System.nanoTime();
        System.gc();
        System.runFinalization();
        check(watched.get() != null, later);
    }

    static final Deque<Object> handles = new ArrayDeque<>();
    static void acceptHandle() { handles.add(new Base()); }

    public static void largeBatchOfFinalizable() throws Exception {
        acceptHandle();
        Object[] batch = new Object[1 << 20];
        batch[0] = handles.poll();
        long later = System.nanoTime();
        System.gc();
        System.runFinalization();
        check(!Base.released.get(), later);
    }

    static final Deque<Object> pool = new ArrayDeque<>();
    static void stock() { pool.add(new Base()); }
    static class Worker { final byte[] buffer = new byte[2 << 20]; final Object handle; Worker(Object h) { handle = h; } }

    public static void largeOwnerOfPooled() throws Exception {
        stock();
        Worker w = new Worker(pool.poll());
        long later = System.nanoTime();
        System.gc();
        System.runFinalization();
        check(!Base.released.get(), later);
    }
}
