import java.io.*;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.*;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntSupplier;
import java.util.stream.Stream;

/** The many things that can hold a large value, and let go of it. */
public class PinnedHolders extends Common {
    static class Tagged extends Holder {
        final java.util.List<String> tags;

        Tagged() { super(SIZE); tags = new java.util.ArrayList<>(); }
    }

    public static void filledBySuperclass() throws Exception {
        Tagged tagged = new Tagged();
        use(tagged);
        serve();
    }

    public static void ownWrapper() throws Exception {
        Holder holder = new Holder(load());
        sink += holder.data().length;
        serve();
    }

    public static void wrapperThatAllocates() throws Exception {
        Holder holder = new Holder(SIZE);
        String name = holder.name;
        serve();
        use(name);
    }

    public static void fieldSetDirectly() throws Exception {
        Holder holder = new Holder();
        holder.data = load();
        holder.name = null;
        serve();
    }

    public static void wrapperAndItsPart() throws Exception {
        Holder holder = new Holder(SIZE);
        byte[] data = holder.data();
        sink += data.length;
        serve();
    }

    public static void ownContainer() throws Exception {
        Batch batch = new Batch();
        for (int i = 0; i < 400; i++) batch.add(new byte[100 << 10]);
        serve();
    }

    public static void capturedByLambda() throws Exception {
        byte[] data = load();
        IntSupplier length = () -> data.length;
        sink += length.getAsInt();
        serve();
    }

    public static void capturedByAnonymousClass() throws Exception {
        byte[] data = load();
        Runnable task = new Runnable() {
            public void run() { sink += data.length; }
        };
        task.run();
        serve();
    }

    public static void bufferView() throws Exception {
        ByteBuffer view = ByteBuffer.wrap(load()).asReadOnlyBuffer();
        sink += view.get(0);
        serve();
    }

    public static void listView() throws Exception {
        List<byte[]> view = Collections.unmodifiableList(Arrays.asList(load(), new byte[1])).subList(1, 2);
        sink += view.size();
        serve();
    }

    public static void optionalAndAtomic() throws Exception {
        Optional<byte[]> maybe = Optional.of(load());
        AtomicReference<Object> latest = new AtomicReference<>(maybe);
        use(latest.get());
        serve();
    }

    public static void unconsumedStream() throws Exception {
        Stream<byte[]> stream = Stream.of(load()).filter(data -> data.length > 0);
        use(stream);
        serve();
    }

    public static void layeredStreams() throws Exception {
        DataInputStream in = new DataInputStream(new BufferedInputStream(new ByteArrayInputStream(load())));
        sink += in.readInt();
        serve();
    }

    public static void closedFileWithLargeBuffer() throws Exception {
        try (OutputStream out = new BufferedOutputStream(new FileOutputStream("/dev/null"), SIZE)) {
            out.write(1);
        }
        serve();
    }

    public static void digestedButNotKept() throws Exception {
        byte[] data = load();
        MessageDigest digest = MessageDigest.getInstance("MD5");
        digest.update(data, 0, 64);
        serve();
        use(digest.digest());
    }

    public static void takenOutOfLiveList() throws Exception {
        List<byte[]> pending = new ArrayList<>();
        byte[] data = load();
        pending.add(data);
        pending.clear();
        serve();
        use(pending);
    }

    public static void takenOutOfStatic() throws Exception {
        byte[] data = load();
        shelf = data;
        shelf = null;
        serve();
    }

    public static void storedOnOtherBranchOnly() throws Exception {
        byte[] data = load();
        if (!enabled()) {
            shelf = data;
            return;
        }
        serve();
    }

    public static void oneElementStaysLive() throws Exception {
        List<byte[]> chunks = new ArrayList<>();
        for (int i = 0; i < 400; i++) chunks.add(new byte[100 << 10]);
        byte[] first = chunks.get(0);
        serve();
        sink += first.length;
    }

    public static void lastUseIsArgument() throws Exception {
        byte[] data = load();
        lastUseIsArgument$callee(data);
    }

    static void lastUseIsArgument$callee(byte[] data) throws Exception {
        if (enabled()) serve();
        else sink += data.length;
    }

    public static void passedDownTwice() throws Exception { new PinnedHolders().passedDownTwice$outer(7L, new Holder(SIZE)); }

    void passedDownTwice$outer(long id, Holder holder) throws Exception { passedDownTwice$inner(holder); }

    void passedDownTwice$inner(Holder holder) throws Exception {
        use(holder.name);
        serve();
    }

    public static void eitherOfTwo() throws Exception {
        byte[] data = enabled() ? load() : new byte[16];
        sink += data.length;
        serve();
    }

    public static void heldInHandler() throws Exception {
        byte[] data = load();
        try {
            sink += data[data.length];
        } catch (ArrayIndexOutOfBoundsException e) {
            serve();
        }
    }

    public static void heldInFinally() throws Exception {
        byte[] data = load();
        try {
            sink += data.length;
        } finally {
            serve();
        }
    }

    public static void copiedIntoLiveWrapper() throws Exception {
        Holder header = new Holder(16);
        byte[] data = load();
        System.arraycopy(data, 0, header.data, 0, 16);
        serve();
        use(header);
    }

    public static void entriesOfMap() throws Exception {
        Map<String, byte[]> files = new TreeMap<>();
        files.put("large", load());
        for (Map.Entry<String, byte[]> file : files.entrySet()) sink += file.getValue().length;
        serve();
    }
}
