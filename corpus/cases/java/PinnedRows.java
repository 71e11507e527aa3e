import java.io.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.*;
import java.util.function.Consumer;
import java.util.stream.*;

/** The rows of an input, of which only keys, totals or a few rows are kept. */
public class PinnedRows extends Common {
    static final Map<String, Integer> totals = new HashMap<>();

    public static void keysGoToALiveSet() throws Exception {
        Map<String, Row> byName = new HashMap<>();
        for (Row row : Row.readAll()) byName.put(row.name(), row);
        Set<String> names = new HashSet<>(byName.keySet());
        serve();
        sink += names.size();
    }

    public static void keysGoToACallback() throws Exception {
        Map<String, List<Row>> groups = new Lines().lines().map(Row::parse).collect(Collectors.groupingBy(Row::name));
        groups.forEach((name, rows) -> totals.put(name, rows.size()));
        serve();
    }

    public static void oneColumnIsCollected() throws Exception {
        List<Row> rows = Row.readAll();
        Map<Integer, List<String>> names = rows.stream().collect(Collectors.groupingBy(Row::size, Collectors.mapping(Row::name, Collectors.toList())));
        serve();
        sink += names.size();
    }

    static Row largest(List<Row> rows) {
        Row largest = null;
        for (Row row : rows) if (largest == null || row.size() > largest.size()) largest = row;
        return largest;
    }

    public static void aHelperPicksOneRow() throws Exception {
        List<Row> rows = Row.readAll();
        Row largest = largest(rows);
        serve();
        use(largest);
    }

    public static void theTopTenAreCopied() throws Exception {
        List<Row> rows = Row.readAll();
        List<Row> top = new ArrayList<>(rows.subList(0, 10));
        serve();
        sink += top.size();
    }

    public static void onlyAFilterUsedThem() throws Exception {
        Set<String> known = new Lines().lines().map(line -> line + totals.merge("lines", 1, Integer::sum)).collect(Collectors.toSet());
        shelf = Stream.of("a", "b").filter(name -> !known.contains(name)).collect(Collectors.toList());
        serve();
    }

    static void forEachLine(Consumer<String> action) throws IOException {
        BufferedReader lines = reader();
        for (String line; (line = lines.readLine()) != null; ) action.accept(line);
    }

    public static void filledByACallback() throws Exception {
        List<String> lines = new ArrayList<>();
        forEachLine(lines::add);
        sink += lines.size();
        serve();
    }

    static void addCell(StringBuilder page, String text) { page.append("<td>").append(text); }

    public static void aHelperAppends() throws Exception {
        // To double its buffer would not fit the heap, and a constant would give the size away.
        StringBuilder page = new StringBuilder((int) Math.pow(2, 25.3));
        BufferedReader lines = reader();
        for (String line; (line = lines.readLine()) != null; ) addCell(page, line);
        sink += page.length();
        serve();
    }

    static List<Row> parse(String text) {
        List<Row> rows = new ArrayList<>();
        for (String line : text.split("\n")) rows.add(Row.parse(line));
        return rows;
    }

    public static void aHelperParsesTheText() throws Exception {
        List<Row> rows = parse(Files.readString(input().toPath(), StandardCharsets.ISO_8859_1));
        sink += rows.size();
        serve();
    }

    public static void waitInAStreamsLambda() throws Exception {
        byte[] data = load();
        sink += data.length;
        sink += Stream.of("job").mapToInt(job -> {
            try { serve(); } catch (InterruptedException e) { Thread.currentThread().interrupt(); }
            return 1;
        }).sum();
    }

    public static void tenOfFourHundredAreCopied() throws Exception {
        List<byte[]> parts = chunks();
        List<byte[]> first = new ArrayList<>(parts.subList(0, 10));
        serve();
        sink += first.size();
    }
}
