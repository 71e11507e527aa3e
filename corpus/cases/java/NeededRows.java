import java.io.BufferedReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.*;
import java.util.function.Consumer;
import java.util.stream.*;

/** The counterparts of `PinnedRows`: what is kept has the bulk. */
public class NeededRows extends Common {
    public static void allButTheLastAreCopied() throws Exception {
        List<Row> rows = Row.readAll();
        List<Row> body = new ArrayList<>(rows.subList(0, rows.size() - 1));
        serve();
        sink += body.size();
    }

    public static void theKeyIsTheBulk() throws Exception {
        Map<byte[], String> names = new HashMap<>();
        names.put(load(), "payload");
        List<byte[]> keys = new ArrayList<>(names.keySet());
        serve();
        sink += keys.size();
    }

    public static void valuesGoToACallback() throws Exception {
        Map<String, byte[]> parts = new HashMap<>(), copy = new HashMap<>();
        parts.put("payload", load());
        parts.forEach((name, part) -> copy.put(name, part));
        serve();
        sink += copy.size();
    }

    public static void aStreamLooksUpEveryValue() throws Exception {
        Map<String, byte[]> parts = new HashMap<>();
        parts.put("payload", load());
        shelf = Stream.of("payload").map(name -> parts.get(name)).collect(Collectors.toList());
        serve();
    }

    public static void theMappedPartIsTheBulk() throws Exception {
        List<Holder> holders = new ArrayList<>();
        holders.add(new Holder(load()));
        shelf = holders.stream().map(Holder::data).collect(Collectors.toList());
        serve();
    }

    public static void aCallbackFillsTwoContainers() throws Exception {
        List<Row> rows = new ArrayList<>();
        Map<String, Row> byName = new HashMap<>();
        new Lines().lines().map(Row::parse).forEach(row -> { rows.add(row); byName.put(row.name(), row); });
        sink += rows.size();
        serve();
        sink += byName.size();
    }

    static List<Row> nonEmpty(List<Row> rows) {
        List<Row> chosen = new ArrayList<>();
        for (Row row : rows) if (row.size() > 0) chosen.add(row);
        return chosen;
    }

    static Map<String, Row> index(List<Row> rows) {
        Map<String, Row> byName = new HashMap<>();
        for (Row row : rows) byName.put(row.name(), row);
        return byName;
    }

    public static void onlyReferencesToLiveRows() throws Exception {
        List<Row> rows = Row.readAll(), chosen = nonEmpty(rows), inOrder = new ArrayList<>();
        Map<String, Row> byName = index(rows);
        for (Row row : rows) inOrder.add(row);
        sink += chosen.size() + byName.size() + inOrder.size();
        serve();
        sink += rows.size();
    }

    static List<Row> first(List<Row> rows, int count) { return rows.stream().limit(count).collect(Collectors.toList()); }

    public static void aLimitThatTakesNearlyAll() throws Exception {
        List<Row> rows = Row.readAll();
        shelf = first(rows, rows.size() - 1);
        serve();
    }

    static <T> void each(List<T> all, Consumer<T> action) { all.forEach(action); }

    public static void aHelperRunsACallbackThatKeeps() throws Exception {
        List<Row> rows = Row.readAll(), kept = new ArrayList<>();
        each(rows, kept::add);
        serve();
        sink += kept.size();
    }

    static <T> void eachByALambda(List<T> all, Consumer<T> action) { all.forEach(one -> action.accept(one)); }

    public static void aHelpersLambdaRunsIt() throws Exception {
        List<byte[]> parts = chunks();
        List<byte[]> kept = new ArrayList<>();
        eachByALambda(parts, part -> kept.add(part));
        serve();
        sink += kept.size();
    }

    static byte[] announced(Consumer<byte[]> listener) {
        byte[] data = load();
        listener.accept(data);
        return data;
    }

    public static void theCallbackKeepsTheResult() throws Exception {
        byte[] data = announced(it -> shelf = it);
        sink += data.length;
        serve();
    }

    static void offer(byte[] data, Consumer<byte[]> taker) { taker.accept(data); }

    static void offerAgain(byte[] data, Consumer<byte[]> taker) { offer(data, taker); }

    public static void theCallbackIsPassedOn() throws Exception {
        byte[] data = load();
        offerAgain(data, it -> shelf = it);
        serve();
    }

    public static void theFirstHundredAreAll() throws Exception {
        List<byte[]> parts = new ArrayList<>();
        for (int i = 0; i < 10; i++) parts.add(new byte[SIZE / 10]);
        List<byte[]> first = new ArrayList<>(parts.subList(0, Math.min(100, parts.size())));
        serve();
        sink += first.size();
    }

    public static void aLimitAboveTheLength() throws Exception {
        List<byte[]> parts = new ArrayList<>();
        for (int i = 0; i < 10; i++) parts.add(new byte[SIZE / 10]);
        shelf = parts.stream().limit(100).collect(Collectors.toList());
        serve();
    }

    static <T> List<T> firstThousand(List<T> all) { return all.stream().limit(1000).collect(Collectors.toList()); }

    public static void aHelpersLimitAboveTheLength() throws Exception {
        List<byte[]> parts = chunks();
        shelf = firstThousand(parts);
        serve();
    }

    public static void theKeysAreTheLines() throws Exception {
        Map<String, Integer> numbers = new HashMap<>();
        BufferedReader lines = reader();
        for (String line; (line = lines.readLine()) != null; ) numbers.put(line + sink++, line.length());
        shelf = new ArrayList<>(numbers.keySet());
        serve();
    }

    public static void theLinesGoToACallbackAsKeys() throws Exception {
        Map<String, Integer> numbers = new HashMap<>();
        BufferedReader lines = reader();
        for (String line; (line = lines.readLine()) != null; ) numbers.put(line + sink++, line.length());
        List<String> kept = new ArrayList<>();
        numbers.forEach((line, number) -> kept.add(line));
        serve();
        sink += kept.size();
    }

    static Map<Row, Integer> scores() throws Exception {
        Map<Row, Integer> scores = new HashMap<>();
        BufferedReader lines = reader();
        for (String line; (line = lines.readLine()) != null; ) scores.put(Row.parse(line), line.length());
        return scores;
    }

    public static void theKeysAreTheRows() throws Exception {
        Map<Row, Integer> scores = scores();
        shelf = scores.keySet().stream().collect(Collectors.toList());
        serve();
    }

    static String withUnixLines(String text) { return text.replace("\r\n", "\n"); }

    public static void aHelperReplacesNothing() throws Exception {
        String text = Files.readString(input().toPath(), StandardCharsets.ISO_8859_1);
        String unix = withUnixLines(text);
        sink += unix.length();
        serve();
        sink += text.length();
    }
}
