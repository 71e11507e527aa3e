import java.io.*;
import java.util.*;
import java.util.concurrent.*;

/** Shapes that look like hazards, and are none. */
public class CleanMore extends Common {
    public static void cleared() throws Exception {
        List<byte[]> chunks = chunks();
        sink += chunks.size();
        chunks.clear();
        serve();
    }

    public static void replacedOnlyOnceByFlag() {
        byte[] document = null;
        boolean isParsed = false;
        for (int event = 0; event < 3; event++) {
            if (event != 1) continue;
            if (isParsed) throw new IllegalStateException("a second document");
            document = load();
            isParsed = true;
        }
        use(document);
    }

    public static void flagSkipsTheWait() throws Exception {
        byte[] data = null;
        boolean isLoaded = false;
        if (!enabled()) {
            isLoaded = true;
            data = load();
            sink += data.length;
        }
        if (!isLoaded) serve();
    }

    public static void clearedByHelper() throws Exception {
        Batch batch = new Batch();
        for (int i = 0; i < 400; i++) batch.add(new byte[100 << 10]);
        batch.reset();
        serve();
    }

    public static void drained() throws Exception {
        Queue<byte[]> chunks = new ArrayDeque<>();
        for (int i = 0; i < 400; i++) chunks.add(new byte[100 << 10]);
        while (!chunks.isEmpty()) sink += chunks.poll().length;
        serve();
    }

    public static void flushedInBatches() throws Exception {
        List<byte[]> batch = new ArrayList<>();
        for (int i = 0; i < 400; i++) {
            batch.add(new byte[100 << 10]);
            if (batch.size() == 4) batch.clear();
        }
        serve();
    }

    public static void wrapperReleased() throws Exception {
        Holder holder = new Holder(SIZE);
        holder.release();
        serve();
    }

    public static void fieldNulled() throws Exception {
        Holder holder = new Holder(load());
        holder.data = null;
        serve();
    }

    public static void elementNulled() throws Exception {
        Object[] box = { load() };
        box[0] = null;
        serve();
    }

    public static void sameChunkManyTimes() throws Exception {
        byte[] chunk = new byte[100 << 10];
        List<byte[]> chunks = new ArrayList<>();
        for (int i = 0; i < 400; i++) chunks.add(chunk);
        serve();
    }

    public static void ringOfFour() throws Exception {
        byte[][] ring = new byte[4][];
        for (int i = 0; i < 400; i++) ring[i % 4] = new byte[100 << 10];
        serve();
    }

    public static void fewSmallItems() throws Exception {
        List<String> names = new ArrayList<>();
        for (int i = 0; i < 100; i++) names.add("name" + i);
        serve();
    }

    public static void presizedMapNeverUsed() throws Exception {
        Map<String, String> map = new HashMap<>(SIZE / 4);
        sink += map.size();
        serve();
    }

    static byte[] buffer(int size) { return new byte[size]; }

    public static void helperAskedForLittle() throws Exception {
        sink += buffer(SIZE).length;
        byte[] small = buffer(64);
        sink += small.length;
        serve();
    }

    public static void cappedLength() throws Exception {
        int length = (int) (sink & 15);
        if (length > SIZE) length = SIZE;
        byte[] data = new byte[length];
        sink += data.length;
        serve();
    }

    static class Digest {
        final int length;

        Digest(byte[] data) { length = data.length; }
    }

    public static void constructorOnlyReads() throws Exception {
        Digest digest = new Digest(load());
        sink += digest.length;
        serve();
    }

    public static void writtenToDisk() throws Exception {
        try (OutputStream out = new FileOutputStream("/dev/null")) {
            for (int i = 0; i < 400; i++) out.write(new byte[100 << 10]);
        }
        serve();
    }

    public static void waitsBeforeAllocating() throws Exception {
        if (enabled()) serve();
        byte[] data = load();
        sink += data.length;
    }

    public static void readsFromMemory() throws Exception {
        byte[] data = load();
        sink += data.length;
        sink += new DataInputStream(new ByteArrayInputStream(new byte[4])).readInt();
    }

    static byte[] loadIfDisabled() { return enabled() ? null : load(); }

    public static void nullOnThatBranch() throws Exception {
        byte[] data = loadIfDisabled();
        if (data == null) serve();
        else sink += data.length;
    }

    public static void nulledBeforeReplacement() {
        byte[] batch = null;
        for (int i = 0; i < 3; i++) {
            batch = null;
            batch = load();
            sink += batch.length;
        }
    }

    public static void workerWithLocalJob() throws Exception {
        BlockingQueue<Object> jobs = new LinkedBlockingQueue<>();
        jobs.add(load());
        workerWithLocalJob$loop(jobs);
    }

    static void workerWithLocalJob$loop(BlockingQueue<Object> jobs) throws Exception {
        while (enabled()) {
            Object job = jobs.take();
            use(job);
        }
    }

    public static void workerNullsJob() throws Exception {
        BlockingQueue<Object> jobs = new LinkedBlockingQueue<>();
        jobs.add(load());
        Object job = null;
        while (enabled()) {
            job = jobs.take();
            use(job);
            job = null;
        }
    }

    public static void trimmed() throws Exception {
        StringBuilder text = new StringBuilder(SIZE);
        text.append("short").trimToSize();
        serve();
    }

    public static void clearedThroughView() throws Exception {
        Map<String, byte[]> files = new HashMap<>();
        files.put("large", load());
        files.values().clear();
        serve();
    }

    public static void readsUpToDelimiter() throws Exception { readsUpToDelimiter$callee(new StringReader("key=value")); }

    static void readsUpToDelimiter$callee(Reader in) throws Exception {
        StringBuilder key = new StringBuilder();
        for (int c; (c = in.read()) != '='; ) key.append((char) c);
        use(key);
        serve();
    }

    public static void batchStartedAfresh() throws Exception {
        List<byte[]> batch = new ArrayList<>();
        for (int i = 0; i < 400; i++) {
            batch.add(new byte[100 << 10]);
            if (batch.size() == 4) batch = new ArrayList<>();
        }
        serve();
    }

    public static void flagTestedTwice() throws Exception {
        boolean big = !enabled();
        byte[] data = null;
        if (big) data = load();
        use(data);
        if (!big) serve();
    }

    public static void flagSetOnOnePath() throws Exception {
        boolean big = false;
        if (!enabled()) big = true;
        byte[] data = null;
        if (big) data = load();
        use(data);
        if (!big) serve();
    }

    public static void flagChoosesTheValue() throws Exception {
        boolean big = !enabled();
        byte[] data = big ? load() : null;
        use(data);
        if (!big) serve();
    }

    static int mode() { return enabled() ? 2 : 7; }

    public static void modeTestedTwice() throws Exception {
        int mode = mode();
        byte[] data = null;
        if (mode == 7) data = load();
        use(data);
        if (mode == 2) serve();
    }

    public static void modeInRanges() throws Exception {
        int mode = mode();
        byte[] data = null;
        if (mode > 5) data = load();
        use(data);
        if (mode <= 5) serve();
    }

    public static void modeSwitchedTwice() throws Exception {
        int mode = mode();
        byte[] data = null;
        switch (mode) { case 7: case 8: data = load(); break; default: }
        use(data);
        switch (mode) { case 1: case 2: serve(); break; default: }
    }

    public static void modeIsNullOrNot() throws Exception {
        String file = enabled() ? null : "input";
        byte[] data = null;
        if (file != null) data = load();
        use(data);
        if (file == null) serve();
    }
}
