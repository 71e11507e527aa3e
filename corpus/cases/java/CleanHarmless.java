import java.io.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.*;
import java.util.concurrent.*;
import java.util.function.Consumer;
import java.util.stream.*;

/** What is small by its nature, or held only for a moment. */
public class CleanHarmless extends Common {
    public static void cappedRead() throws Exception {
        byte[] head = new ByteArrayInputStream(new byte[10]).readNBytes(SIZE);
        sink += head.length;
        serve();
    }

    public static void generousLimit() throws Exception {
        List<String> names = Stream.of("a", "b").limit(10_000_000).collect(Collectors.toList());
        sink += names.size();
        serve();
    }

    public static void shortRangeOfHighNumbers() throws Exception {
        int[] ids = IntStream.range(9_999_990, 10_000_000).toArray();
        sink += ids.length;
        serve();
    }

    public static void aCallbackEmptiesItsBatch() throws Exception {
        List<String> batch = new ArrayList<>();
        new Lines().lines().forEach(line -> { batch.add(line); if (batch.size() == 10) batch.clear(); });
        sink += batch.size();
        serve();
    }

    public static void countsByAnEnum() throws Exception {
        Map<TimeUnit, Integer> counts = new HashMap<>();
        BufferedReader lines = reader();
        for (String line; (line = lines.readLine()) != null; ) counts.merge(TimeUnit.values()[line.length() % 2], 1, Integer::sum);
        sink += counts.size();
        serve();
    }

    static void table(Consumer<String> header, Consumer<String> row) throws IOException {
        BufferedReader lines = reader();
        header.accept(lines.readLine());
        for (String line; (line = lines.readLine()) != null; ) row.accept(line);
    }

    public static void aCallbackThatRunsOnce() throws Exception {
        List<String> header = new ArrayList<>();
        table(header::add, line -> sink++);
        sink += header.size();
        serve();
    }

    static List<String> lines(InputStream in) throws IOException {
        List<String> lines = new ArrayList<>();
        BufferedReader reader = new BufferedReader(new InputStreamReader(in));
        for (String line; (line = reader.readLine()) != null; ) lines.add(line);
        return lines;
    }

    public static void outputOfACommand() throws Exception {
        Process process = new ProcessBuilder("uname").start();
        List<String> output = lines(process.getInputStream());
        sink += output.size();
        serve();
    }

    public static void bundledResource() throws Exception {
        byte[] resource = CleanHarmless.class.getResource("CleanHarmless.class").openStream().readAllBytes();
        sink += resource.length;
        serve();
    }

    static Term grow(int depth) { return depth == 0 ? null : new Term(grow(depth - 1), grow(depth - 1)); }

    static class Term {
        final Term left, right;
        Term(Term left, Term right) { this.left = left; this.right = right; }
    }

    public static void shallowTree() throws Exception {
        Term tree = grow(4);
        use(tree);
        serve();
    }

    static byte[] refused() throws IOException {
        if (enabled()) throw new IOException("try later");
        return load();
    }

    public static void nullUnlessItReturns() throws Exception {
        byte[] reply = null;
        while (true) {
            try {
                reply = refused();
                use(reply);
                return;
            } catch (IOException e) {
                serve();
            }
        }
    }

    public static void countsByACharacter() throws Exception {
        Map<Character, Integer> counts = new HashMap<>();
        new Lines().lines().forEach(line -> counts.merge(line.charAt(0), 1, Integer::sum));
        BufferedReader lines = reader();
        for (String line; (line = lines.readLine()) != null; ) counts.merge(line.charAt(1), 1, Integer::sum);
        sink += counts.size();
        serve();
    }

    public static void aCallbackStopsAtASize() throws Exception {
        List<String> first = new ArrayList<>();
        table(header -> {}, line -> { if (first.size() < 5) first.add(line); });
        sink += first.size();
        serve();
    }

    public static void aLoopStopsAtASize() throws Exception {
        List<String> first = new ArrayList<>();
        BufferedReader lines = reader();
        for (String line; (line = lines.readLine()) != null; ) if (first.size() < 5) first.add(line);
        sink += first.size();
        serve();
    }

    static void forEachLine(InputStream in, Consumer<String> action) throws IOException {
        BufferedReader reader = new BufferedReader(new InputStreamReader(in));
        for (String line; (line = reader.readLine()) != null; ) action.accept(line);
    }

    public static void aCallbackGetsAShortText() throws Exception {
        List<String> lines = new ArrayList<>();
        forEachLine(new ByteArrayInputStream("a\nb".getBytes()), lines::add);
        sink += lines.size();
        serve();
    }

    static String abbreviated(String text) {
        String line = text.replace('\n', ' ');
        return line.length() <= 80 ? line : line.substring(0, 77) + "...";
    }

    public static void aHelperAbbreviates() throws Exception {
        String title = abbreviated(Files.readString(input().toPath(), StandardCharsets.ISO_8859_1));
        sink += title.length();
        serve();
    }
}
