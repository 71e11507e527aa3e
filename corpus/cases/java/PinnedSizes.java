import java.io.*;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.*;

/** The many ways in which a value is known to be large. */
public class PinnedSizes extends Common {
    static int configured = 40 * 1024 * 1024;

    public static void computedLength() throws Exception {
        int width = 4096, height = 2560;
        int[] pixels = new int[width * height];
        sink += pixels.length;
        serve();
    }

    public static void lengthFromField() throws Exception {
        byte[] data = new byte[configured];
        sink += data.length;
        serve();
    }

    static int megabytes(int count) { return count << 20; }

    public static void lengthFromHelper() throws Exception {
        byte[] data = new byte[megabytes(40)];
        sink += data.length;
        serve();
    }

    static double[][] matrix(int rows, int columns) { return new double[rows][columns]; }

    public static void dimensionsAsArguments() throws Exception {
        double[][] grid = matrix(1024, 5120);
        sink += grid.length;
        serve();
    }

    public static void lengthPassedDown() throws Exception { lengthPassedDown$callee(SIZE / 8); }

    static void lengthPassedDown$callee(int count) throws Exception {
        long[] counts = new long[count];
        sink += counts.length;
        serve();
    }

    public static void rowsFilledInLoop() throws Exception {
        byte[][] rows = new byte[400][];
        for (int i = 0; i < rows.length; i++) rows[i] = new byte[100 << 10];
        sink += rows.length;
        serve();
    }

    public static void heapByteBuffer() throws Exception {
        ByteBuffer buffer = ByteBuffer.allocate(SIZE);
        buffer.putInt(1).flip();
        sink += buffer.getInt();
        serve();
    }

    public static void presizedBuilder() throws Exception {
        StringBuilder text = new StringBuilder(SIZE);
        text.append("header").append(sink);
        sink += text.length();
        serve();
    }

    public static void presizedListEvenWhenCleared() throws Exception {
        List<String> names = new ArrayList<>(SIZE / 4);
        names.add("one");
        names.clear();
        serve();
    }

    public static void outputStreamFilledInLoop() throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        byte[] block = new byte[1 << 16];
        for (int i = 0; i < 500; i++) out.write(block);
        sink += bytes.size();
        serve();
    }

    public static void mapFilledInLoop() throws Exception {
        Map<Integer, long[]> index = new HashMap<>();
        for (int key = 0; key < 40; key++) index.put(key, new long[128 << 10]);
        sink += index.size();
        serve();
    }

    static void fill(List<byte[]> chunks, int count) {
        for (int i = 0; i < count; i++) chunks.add(new byte[100 << 10]);
    }

    public static void filledByHelper() throws Exception {
        List<byte[]> chunks = new LinkedList<>();
        fill(chunks, 400);
        sink += chunks.size();
        serve();
    }

    public static void filledUntilFull() throws Exception {
        Deque<byte[]> chunks = new ArrayDeque<>();
        while (chunks.size() < 400) chunks.push(new byte[100 << 10]);
        serve();
    }

    public static void linesOfAnInput() throws Exception { linesOfAnInput$callee(new Lines()); }

    static void linesOfAnInput$callee(BufferedReader reader) throws Exception {
        List<String> lines = new ArrayList<>();
        for (String line; (line = reader.readLine()) != null; ) lines.add(line);
        sink += lines.size();
        serve();
    }

    public static void lengthOfAFile() throws Exception {
        byte[] contents = new byte[(int) input().length()];
        sink += contents.length;
        serve();
    }

    public static void wholeFile() throws Exception {
        byte[] contents = Files.readAllBytes(input().toPath());
        sink += contents[0];
        serve();
    }

    public static void copiedArray() throws Exception {
        byte[] padded = Arrays.copyOf("seed".getBytes(StandardCharsets.UTF_8), SIZE);
        sink += Arrays.binarySearch(padded, (byte) 1) & 1;
        serve();
    }

    static class Link {
        final Link next;
        final byte[] data = new byte[100 << 10];

        Link(Link next) { this.next = next; }
    }

    public static void handMadeList() throws Exception {
        Link head = null;
        for (int i = 0; i < 400; i++) head = new Link(head);
        use(head);
        serve();
    }

    static byte[] even(int depth) { return depth == 0 ? new byte[SIZE] : odd(depth - 1); }
    static byte[] odd(int depth) { return even(depth - 1); }

    public static void throughRecursion() throws Exception {
        byte[] data = odd(5);
        sink += data.length;
        serve();
    }

    interface Source { byte[] read(); }
    static class Archive implements Source { public byte[] read() { return load(); } }
    static class Empty implements Source { public byte[] read() { return new byte[0]; } }
    static Source source() { return enabled() ? new Archive() : new Empty(); }

    public static void throughVirtualCall() throws Exception {
        byte[] data = source().read();
        sink += data.length;
        serve();
    }

    public static void fromSupplier() throws Exception {
        java.util.function.Supplier<byte[]> supplier = () -> new byte[SIZE];
        byte[] data = supplier.get();
        sink += data.length;
        serve();
    }

    public static void gatheredFromStream() throws Exception {
        List<byte[]> chunks = java.util.stream.IntStream.range(0, 400)
                .mapToObj(i -> new byte[100 << 10])
                .collect(java.util.stream.Collectors.toList());
        sink += chunks.size();
        serve();
    }

    public static void linesGatheredFromStream() throws Exception {
        BufferedReader reader = new Lines();
        linesGatheredFromStream$callee(reader);
    }

    static void linesGatheredFromStream$callee(BufferedReader reader) throws Exception {
        Object[] lines = reader.lines().toArray();
        sink += lines.length;
        serve();
    }
}
