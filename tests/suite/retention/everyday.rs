//! What applications do with libraries that lint is not given, and what it should keep quiet about.

use super::{findings, lint, outline};
use crate::support::*;

const MAPPER: &str = "package com.fasterxml.jackson.databind;
    public class ObjectMapper {
        static Object last;
        public <T> T readValue(java.io.File file, Class<T> type) { return null; }
        public <T> T readValue(String text, Class<T> type) { last = text; return null; }
    }";

const DRIVER: &str = "package driver; public abstract class Rows implements java.sql.ResultSet {}";

const APPLICATION: &str = "import java.io.*; import java.nio.file.*; import java.sql.*; import java.util.*;
    import com.fasterxml.jackson.databind.*;
    class T {
        static final ObjectMapper MAPPER = new ObjectMapper();
        record Settings(String host, int port) {}
        interface OrderRepository { List<Object> findAll(); List<Object> findTop10(); }
        static void serve() throws Exception { new java.net.ServerSocket(80).accept(); }
        void parsed(File file) throws Exception { List<?> orders = MAPPER.readValue(file, List.class); serve(); }
        void settings(File file) throws Exception { Settings all = MAPPER.readValue(file, Settings.class); serve(); }
        Object text(Path file) throws Exception {
            String json = Files.readString(file); Object tree = MAPPER.readValue(json, Map.class); serve(); return tree;
        }
        void found(OrderRepository orders) throws Exception { List<Object> all = orders.findAll(); serve(); }
        void few(OrderRepository orders) throws Exception { List<Object> top = orders.findTop10(); serve(); }
        void queried(ResultSet rows) throws Exception {
            List<String> names = new ArrayList<>(); while (rows.next()) names.add(rows.getString(1)); serve();
        }
        void described(Connection connection) throws Exception {
            ResultSet rows = connection.getMetaData().getCatalogs();
            List<String> names = new ArrayList<>(); while (rows.next()) names.add(rows.getString(1)); serve();
        }
    }";

#[test]
fn whole_inputs_are_found_with_and_without_their_libraries() {
    let scratch = Scratch::new();
    let classes = scratch.compile(&[
        ("ObjectMapper.java", MAPPER),
        ("Rows.java", DRIVER),
        ("T.java", APPLICATION),
    ]);
    std::fs::create_dir(scratch.join("lib")).unwrap();
    for package in ["com", "driver"] {
        std::fs::rename(classes.join(package), scratch.join("lib").join(package)).unwrap();
    }
    let expected = ["found all", "parsed orders", "queried names", "text json"]
        .map(|it| it.replace(' ', " pinned-after-last-use warning "));
    assert_eq!(
        outline(&findings(&mut scratch.slotwise(), &classes)),
        expected
    );
    scratch.write("slotwise.toml", "classpath = ['lib']");
    assert_eq!(
        outline(&findings(&mut scratch.slotwise(), &classes)),
        expected
    );
}

#[test]
fn defaults_compressed_inputs_and_saved_objects_are_large() {
    let body = r#"void property() throws Exception { long[] all = new long[Integer.parseInt(System.getProperty("n", "2000000"))]; wait(); }
        void argument(String[] it) throws Exception { long[] all = new long[it.length > 0 ? Integer.parseInt(it[0]) : 2000000]; wait(); }
        void clamped(int n) throws Exception { long[] all = new long[n > 2000000 ? 2000000 : n]; wait(); }
        void zipped(java.io.InputStream in) throws Exception {
            var all = new java.io.ByteArrayOutputStream(); in.transferTo(new java.util.zip.GZIPOutputStream(all)); wait();
        }
        void zeros() throws Exception {
            var all = new java.io.ByteArrayOutputStream();
            new java.io.DataOutputStream(new java.util.zip.GZIPOutputStream(all)).write(new byte[1 << 24]); wait();
        }
        void saved() throws Exception {
            Map<?, ?> all = (Map<?, ?>) new java.io.ObjectInputStream(new java.io.FileInputStream("state")).readObject(); wait();
        }
        void mapped(java.nio.file.Path file) throws Exception {
            List<?> all = java.nio.file.Files.readAllLines(file).stream().map(it -> it.split(",")).toList(); wait();
        }
        void grid(int n) throws Exception { int[][] all = new int[n][]; for (int i = 0; i < n; i++) all[i] = new int[n]; wait(); }
        void sent(java.io.ObjectInput in) throws Exception { Map<?, ?> all = (Map<?, ?>) in.readObject(); wait(); }"#;
    let expected = ["argument", "grid", "mapped", "property", "saved", "zipped"]
        .map(|it| format!("{it} pinned-after-last-use warning all"));
    assert_eq!(outline(&lint(body, "")), expected);
}

#[test]
fn an_input_across_a_faint_hazard_is_only_a_note() {
    let body = "static byte[] load(java.io.InputStream in) throws Exception { return in.readAllBytes(); }
        static int skip(java.io.InputStream in) throws Exception { return in.read(); }
        void twice(java.io.InputStream in) throws Exception { byte[] first = load(in); byte[] second = load(in); }
        static void serve(byte[] given) throws Exception { given.clone(); Thread.sleep(5000); }
        void passes(java.io.InputStream in) throws Exception { byte[] own = load(in); serve(own); }
        void below(java.io.InputStream in) throws Exception { byte[] first = load(in); skip(in); }
        static void spin(long end) { while (System.nanoTime() < end) {} }
        void spins(java.io.InputStream in) throws Exception { byte[] first = load(in); spin(9); }";
    let expected = [
        "below pinned-after-last-use note first",
        "passes pinned-after-last-use warning own",
        "serve pinned-after-last-use note given",
        "spins pinned-after-last-use warning first",
        "twice pinned-after-last-use warning first",
    ];
    assert_eq!(outline(&lint(body, "")), expected);
}

#[test]
fn an_input_fails_a_build_if_the_method_is_sure_to_wait_or_needs_as_much_again() {
    let body = r#"boolean running;
        java.nio.file.Path file;
        void serve(java.net.ServerSocket server) throws Exception { while (running) server.accept(); }
        void maybe() throws Exception { if (running) wait(); }
        static int skip(java.io.InputStream in) throws Exception { return in.read(); }
        String page() throws Exception { return java.nio.file.Files.readString(file); }
        byte[] load() throws Exception { return java.nio.file.Files.readAllBytes(file); }
        void serves() throws Exception { byte[] data = load(); serve(null); }
        void rarely() throws Exception { byte[] data = load(); maybe(); }
        void later() throws Exception { byte[] data = load(); maybe(); wait(); }
        void asks() throws Exception { byte[] data = load(); new Scanner(System.in).nextLine(); }
        void hears(java.net.Socket peer) throws Exception { byte[] data = load(); skip(peer.getInputStream()); }
        void reads(java.io.InputStream in) throws Exception { byte[] data = load(); in.read(); }
        void pages() throws Exception { String text = page(); page(); }
        Object fills(java.sql.ResultSet rows) throws Exception {
            byte[] data = load(); List<String> names = new ArrayList<>();
            while (rows.next()) names.add(rows.getString(1));
            return names;
        }
        static void fit(double[][] all) { for (double[] row : all) for (double it : row) System.out.println(it); }
        void computes(double[][] all) throws Exception { byte[] data = load(); fit(all); }
        void image(double[][] all) throws Exception { Object photo = javax.imageio.ImageIO.read(file.toFile()); fit(all); }
        void lines() throws Exception { List<String> all = java.nio.file.Files.readAllLines(file); maybe(); }
        public static void main(String[] it) throws Exception { byte[] data = new T().load(); new T().maybe(); }
        void buffers(java.io.InputStream in) throws Exception {
            var buffer = new java.io.ByteArrayOutputStream(); in.transferTo(buffer); maybe();
        }"#;
    let expected = [
        "asks warning data",
        "buffers warning buffer",
        "fills note data",
        "hears warning data",
        "image warning photo",
        "later warning data",
        "lines warning all",
        "main warning data",
        "pages note text",
        "rarely note data",
        "reads note data",
        "serves warning data",
    ];
    let expected = expected.map(|it| it.replacen(' ', " pinned-after-last-use ", 1));
    assert_eq!(outline(&lint(body, "")), expected);
}

#[test]
fn what_all_trips_of_a_loop_share_counts_once() {
    let body = "record Row(byte[] data) {}
        void small() throws Exception {
            List<Row> rows = new ArrayList<>(); byte[] shared = new byte[10_000];
            for (int i = 0; i < 400; i++) rows.add(new Row(shared));
            wait();
        }
        void large() throws Exception {
            List<Row> rows = new ArrayList<>(); byte[] shared = new byte[2_000_000];
            for (int i = 0; i < 400; i++) rows.add(new Row(shared));
            shared = null; wait();
        }
        void own() throws Exception {
            List<Row> rows = new ArrayList<>();
            for (int i = 0; i < 400; i++) rows.add(new Row(new byte[10_000]));
            wait();
        }
        class Cell {}
        Cell[] cells;
        T(int count) { cells = new Cell[count]; for (int i = 0; i < count; i++) cells[i] = new Cell(); }
        static void inner() throws Exception { byte[] data = new byte[1 << 24]; new T(1000); }";
    let found = lint(body, "");
    let sizes: Vec<_> = (found
        .iter()
        .map(|it| format!("{} {}", it["method"], it["bytes"])))
    .collect();
    assert_eq!(sizes, [r#""large" 2000000"#, r#""own" 4000000"#]);
}

#[test]
fn a_nap_is_no_hazard_unless_it_is_repeated() {
    let body = "static void pause(long time) throws Exception { Thread.sleep(time); }
        static void blink() throws Exception { Thread.sleep(10); }
        void brief() throws Exception { byte[] data = new byte[1 << 24]; Thread.sleep(10); }
        void told() throws Exception { byte[] data = new byte[1 << 24]; pause(10); }
        void millis() throws Exception { byte[] data = new byte[1 << 24]; java.util.concurrent.TimeUnit.MILLISECONDS.sleep(10); }
        void minutes() throws Exception { byte[] data = new byte[1 << 24]; java.util.concurrent.TimeUnit.MINUTES.sleep(10); }
        void lengthy() throws Exception { byte[] data = new byte[1 << 24]; pause(5000); }
        void polls(java.io.File file) throws Exception { byte[] data = new byte[1 << 24]; while (!file.exists()) blink(); }";
    let expected =
        ["lengthy", "minutes", "polls"].map(|it| format!("{it} pinned-after-last-use error data"));
    assert_eq!(outline(&lint(body, "")), expected);
}

#[test]
fn a_wait_for_the_current_item_and_a_copy_of_the_value_itself_are_no_hazards() {
    let body = "void current(Queue<Runnable> jobs, java.util.concurrent.CountDownLatch done) throws Exception {
            Runnable job = jobs.poll();
            while (job != null) { job.run(); done.await(); job = jobs.poll(); }
        }
        void drains(java.util.concurrent.BlockingQueue<Runnable> jobs) throws Exception {
            Runnable job;
            while ((job = jobs.poll(0, java.util.concurrent.TimeUnit.SECONDS)) != null) job.run();
        }
        java.util.concurrent.BlockingQueue<byte[]> blocks; boolean isEmpty, isOpen;
        byte[] nextBlock() throws Exception { while (isOpen) { byte[] it = blocks.take(); if (it != null) return it; } return null; }
        byte[] nextLine() throws Exception { return isEmpty ? nextBlock() : null; }
        void reads() throws Exception { for (byte[] line = nextLine(); line != null; line = nextLine()) line[0]++; }
        static byte[] bytes(java.io.ByteArrayOutputStream out) throws Exception { System.in.read(); return out.toByteArray(); }
        byte[] copied(java.io.InputStream in) throws Exception {
            java.io.ByteArrayOutputStream out = new java.io.ByteArrayOutputStream();
            in.transferTo(out);
            return bytes(out);
        }";
    assert_eq!(outline(&lint(body, "")), [""; 0]);
}

#[test]
fn an_audit_lists_what_is_peeked_from_a_shared_queue() {
    let scratch = Scratch::new();
    let source = "import java.util.*; class T { Queue<Object> queue; List<Object> list;
        void peeks() throws Exception { Object head = queue.peek(); head.hashCode(); wait(); }
        void gets() throws Exception { Object first = list.get(0); first.hashCode(); wait(); } }";
    scratch.compile(&[("T.java", source)]);
    let report = run(&scratch, "audit classes --format json").exits(0).json();
    assert_eq!(
        outline(list(&report, "findings")),
        ["peeks pinned-after-last-use note head"]
    );
}

#[test]
fn a_loop_of_requests_is_a_hazard_and_one_request_is_a_faint_one() {
    let body = r#"interface Mailer { void send(String to); }
        interface Counter { void count(String name); }
        static class Tally implements Counter { public void count(String name) {} }
        static byte[] load() throws Exception { return java.nio.file.Files.readAllBytes(java.nio.file.Path.of("in")); }
        void mailed(Mailer mailer, List<String> names) throws Exception { byte[] all = load(); for (String it : names) mailer.send(it); }
        void each(Mailer mailer, List<String> names) throws Exception { byte[] all = load(); names.forEach(mailer::send); }
        void once(Mailer mailer) throws Exception { byte[] all = load(); mailer.send("a"); }
        void counted(Counter counter, List<String> names) throws Exception { byte[] all = load(); for (String it : names) counter.count(it); }
        void updated(java.sql.Statement sql, List<String> names) throws Exception { byte[] all = load(); for (String it : names) sql.execute(it); }
        void queried(java.sql.Statement sql) throws Exception { byte[] all = load(); sql.execute("a"); }"#;
    let expected = [
        "each warning",
        "mailed warning",
        "queried note",
        "updated warning",
    ]
    .map(|it| it.replace(' ', " pinned-after-last-use ") + " all");
    assert_eq!(outline(&lint(body, "")), expected);
}

#[test]
fn a_download_is_large_and_a_reply_or_a_vector_is_not() {
    let body = r#"java.net.http.HttpClient http;
        java.net.http.HttpRequest request;
        void download() throws Exception { var all = http.send(request, java.net.http.HttpResponse.BodyHandlers.ofByteArray()); wait(); }
        void reply() throws Exception { var all = http.send(request, java.net.http.HttpResponse.BodyHandlers.ofString()); wait(); }
        static double[] matrix(int rows, int columns) { return new double[rows * columns]; }
        static double[] column(int rows) { return matrix(rows, 1); }
        void vector(int rows) throws Exception { double[] all = column(rows); wait(); }"#;
    assert_eq!(
        outline(&lint(body, "")),
        ["download pinned-after-last-use warning all"]
    );
}
