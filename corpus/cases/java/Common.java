import java.io.*;
import java.util.concurrent.CountDownLatch;

/** What the cases share. */
class Common {
    static final int SIZE = 40 << 20;
    static long sink;
    static Object shelf;

    static byte[] load() { return new byte[SIZE]; }
    static void serve() throws InterruptedException { new CountDownLatch(1).await(); }
    static boolean enabled() { return sink >= 0; }
    static void use(Object value) { sink += value == null ? 0 : 1; }

    /** The payload in 400 pieces. */
    static java.util.List<byte[]> chunks() {
        java.util.List<byte[]> chunks = new java.util.ArrayList<>();
        for (int i = 0; i < 400; i++) chunks.add(new byte[100 << 10]);
        return chunks;
    }

    /** A file of 40 MB that takes no room on disk. */
    static File input() throws IOException {
        File file = File.createTempFile("slotwise-case", null);
        file.deleteOnExit();
        try (RandomAccessFile out = new RandomAccessFile(file, "rw")) { out.setLength(SIZE); }
        return file;
    }

    /** 400 lines of 100 KB. */
    static class Lines extends BufferedReader {
        int left = 400;

        Lines() { super(new StringReader("")); }

        @Override
        public String readLine() { return left-- > 0 ? new String(new byte[100 << 10], 0) : null; }
    }

    static BufferedReader reader() { return new Lines(); }

    static class Row {
        static int count;
        final String name = "row " + count++, text;

        Row(String text) { this.text = text; }
        static Row parse(String line) { return new Row(line); }
        String name() { return name; }
        int size() { return text.length(); }

        static java.util.List<Row> readAll() throws IOException {
            java.util.List<Row> rows = new java.util.ArrayList<>();
            BufferedReader lines = reader();
            for (String line; (line = lines.readLine()) != null; ) rows.add(parse(line));
            return rows;
        }
    }

    static class Holder {
        byte[] data;
        String name = "holder";

        Holder() {}
        Holder(byte[] data) { this.data = data; }
        Holder(int size) { data = new byte[size]; }

        byte[] data() { return data; }
        void release() { data = null; }
    }

    static class Batch {
        final java.util.List<byte[]> chunks;

        Batch() { this(new java.util.ArrayList<>()); }
        Batch(java.util.List<byte[]> chunks) { this.chunks = chunks; }

        void add(byte[] chunk) { chunks.add(chunk); }
        void reset() { chunks.clear(); }
    }
}
