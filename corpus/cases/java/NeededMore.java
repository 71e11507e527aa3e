import java.io.*;
import java.nio.ByteBuffer;
import java.util.*;
import java.util.concurrent.*;

/** Something else holds the payload, so clearing the dead variable gains nothing. */
public class NeededMore extends Common {
    static final List<Object> registry = new ArrayList<>();
    byte[] field;

    public static void inLiveList() throws Exception {
        List<Object> kept = new ArrayList<>();
        byte[] data = load();
        kept.add(data);
        serve();
        use(kept);
    }

    public static void inLiveWrapper() throws Exception {
        byte[] data = load();
        Holder holder = new Holder(data);
        serve();
        use(holder);
    }

    public static void partIsLive() throws Exception {
        Holder holder = new Holder(SIZE);
        byte[] data = holder.data();
        serve();
        use(data);
    }

    public static void backingArrayIsLive() throws Exception {
        ByteBuffer buffer = ByteBuffer.allocate(SIZE);
        byte[] array = buffer.array();
        serve();
        use(array);
    }

    public static void iteratorIsLive() throws Exception {
        List<byte[]> chunks = Arrays.asList(load(), new byte[1]);
        for (byte[] chunk : chunks) serve();
    }

    public static void shallowCopyIsLive() throws Exception {
        List<byte[]> chunks = new ArrayList<>();
        for (int i = 0; i < 400; i++) chunks.add(new byte[100 << 10]);
        Set<byte[]> copy = new HashSet<>(chunks);
        serve();
        use(copy);
    }

    public static void filledThroughDeadWrapper() throws Exception {
        List<byte[]> chunks = new ArrayList<>();
        Batch batch = new Batch(chunks);
        batch.add(load());
        serve();
        use(chunks);
    }

    public static void inNestedLiveMap() throws Exception {
        Map<String, List<byte[]>> groups = new HashMap<>();
        byte[] data = load();
        groups.computeIfAbsent("all", key -> new ArrayList<>()).add(data);
        serve();
        use(groups);
    }

    static void register(Object value) { registry.add(value); }

    public static void registeredByHelper() throws Exception {
        byte[] data = load();
        register(data);
        serve();
    }

    public static void registeredByLambda() throws Exception {
        List<byte[]> chunks = Collections.singletonList(load());
        chunks.forEach(chunk -> registry.add(chunk));
        serve();
    }

    static byte[] cached() {
        byte[] data = load();
        shelf = data;
        return data;
    }

    public static void helperCachesIt() throws Exception {
        byte[] data = cached();
        sink += data.length;
        serve();
    }

    public static void inFieldOfThis() throws Exception { new NeededMore().inFieldOfThis$callee(); }

    void inFieldOfThis$callee() throws Exception {
        byte[] data = load();
        field = data;
        serve();
    }

    public static void inThreadLocal() throws Exception {
        ThreadLocal<byte[]> local = new ThreadLocal<>();
        byte[] data = load();
        local.set(data);
        serve();
    }

    public static void returned() throws Exception { use(returned$callee()); }

    static Holder returned$callee() throws Exception {
        byte[] data = load();
        Holder holder = new Holder(data);
        serve();
        return holder;
    }

    public static void callerReadsLater() throws Exception {
        byte[] data = load();
        callerReadsLater$callee(data);
        sink += data.length;
    }

    static void callerReadsLater$callee(byte[] data) throws Exception {
        sink += data.length;
        serve();
    }

    public static void calleeReadsLater() throws Exception {
        byte[] data = load();
        calleeReadsLater$callee(data);
    }

    static void calleeReadsLater$callee(byte[] data) throws Exception {
        serve();
        sink += data[0];
    }

    static int await() throws Exception { serve(); return 0; }
    static void combine(byte[] data, int more) { sink += data.length + more; }

    public static void onOperandStack() throws Exception {
        byte[] data = load();
        combine(data, await());
    }

    public static void monitorStillHeld() throws Exception {
        byte[] data = load();
        synchronized (data) { serve(); }
    }

    public static void readOnNextTrip() throws Exception {
        byte[] data = load();
        while (enabled()) {
            sink += data.length;
            serve();
        }
    }

    public static void workerCollectsJobs() throws Exception {
        BlockingQueue<Object> jobs = new LinkedBlockingQueue<>();
        jobs.add(load());
        Object job = null;
        while (enabled()) {
            job = jobs.take();
            registry.add(job);
        }
    }

    public static void copiedIntoLiveArray() throws Exception {
        Object[] from = { load() }, to = new Object[1];
        System.arraycopy(from, 0, to, 0, 1);
        serve();
        use(to);
    }

    public static void inLiveListThatWasTrimmed() throws Exception {
        ArrayList<Object> kept = new ArrayList<>();
        byte[] data = load();
        kept.add(data);
        kept.trimToSize();
        serve();
        use(kept);
    }

    static void offer(java.util.function.Consumer<byte[]> consumer, byte[] data) { consumer.accept(data); }

    public static void keptByCallback() throws Exception {
        byte[] data = load();
        offer(new java.util.function.Consumer<byte[]>() {
            public void accept(byte[] offered) { shelf = offered; }
        }, data);
        serve();
    }

    public static void elementsMovedToLiveList() throws Exception {
        List<byte[]> chunks = new ArrayList<>(), kept = new ArrayList<>();
        for (int i = 0; i < 400; i++) chunks.add(new byte[100 << 10]);
        for (byte[] chunk : chunks) kept.add(chunk);
        serve();
        use(kept);
    }

    static List<String> nonEmpty(List<String> lines) {
        List<String> kept = new ArrayList<>();
        for (String line : lines) if (!line.isEmpty()) kept.add(line);
        return kept;
    }

    public static void elementsFilteredByHelper() throws Exception {
        List<String> lines = new ArrayList<>();
        for (int i = 0; i < 400; i++) lines.add("x".repeat(100 << 10));
        List<String> kept = nonEmpty(lines);
        serve();
        use(kept);
    }

    public static void storedByCallback() throws Exception {
        Object[] a = new Object[1];
        byte[] data = load();
        Arrays.setAll(a, i -> data);
        serve(); use(a);
    }

    public static void filledByToArray() throws Exception {
        List<byte[]> l = List.of(load());
        byte[][] a = new byte[1][];
        l.toArray(a);
        serve(); use(a);
    }

    static void storeNinth(int a, int b, int c, int d, int e, int f, int g, List<Object> l, Object o) { l.add(o); }

    public static void storedByNinthArgument() throws Exception {
        List<Object> l = new ArrayList<>();
        byte[] data = load();
        storeNinth(1, 2, 3, 4, 5, 6, 7, l, data);
        serve(); use(l);
    }
}
