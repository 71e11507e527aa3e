import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;

/** A container was large, or a worker took an item, but little is left to hold. */
public class CleanContainers extends Common {
    static class Buffer {
        List<byte[]> b = chunks();
        void flush() {
            use(b);
            b = new ArrayList<>();
        }
    }

    public static void flushAlways() throws Exception {
        Buffer a = new Buffer();
        a.flush();
        serve();
    }

    public static void releasedForEach() throws Exception {
        List<Holder> l = new ArrayList<>();
        for (int i = 0; i < 40; i++) l.add(new Holder(1 << 20));
        l.forEach(Holder::release);
        serve();
    }

    public static void replacedAll() throws Exception {
        List<byte[]> l = chunks();
        l.replaceAll(c -> Arrays.copyOf(c, 16));
        serve();
    }

    public static void setEach() throws Exception {
        List<byte[]> l = chunks();
        for (int i = 0; i < l.size(); i++) l.set(i, new byte[16]);
        serve();
    }

    public static void keysOnly() throws Exception {
        Map<String, byte[]> m = new HashMap<>();
        m.put("a", load());
        List<String> names = new ArrayList<>(m.keySet());
        m = null;
        use(names);
        serve();
    }

    public static void namesOnly() throws Exception {
        List<String> names = new ArrayList<>();
        namesOnly$into(names);
        use(names);
        serve();
    }

    static void namesOnly$into(List<String> names) {
        Map<String, byte[]> m = new HashMap<>();
        m.put("a", load());
        for (Map.Entry<String, byte[]> e : m.entrySet()) names.add(e.getKey());
    }

    public static void clearedForEach() throws Exception {
        Map<String, List<byte[]>> m = new HashMap<>();
        m.put("a", chunks());
        m.values().forEach(List::clear);
        serve();
    }

    public static void retryOnce() throws Exception {
        List<byte[]> l = new ArrayList<>();
        for (int i = 0; i < 400; i++) {
            try {
                l.add(new byte[100 << 10]);
                break;
            } catch (RuntimeException e) { sink++; }
        }
        use(l);
        serve();
    }

    public static void limitCopy() throws Exception {
        List<byte[]> top = new ArrayList<>(chunks().subList(0, 3));
        use(top);
        serve();
    }

    public static void takesPaths() throws Exception {
        BlockingQueue<Path> q = new LinkedBlockingQueue<>(List.of(Path.of("a")));
        takesPaths$loop(q);
    }

    static void takesPaths$loop(BlockingQueue<Path> q) throws Exception {
        while (true) {
            Path p = q.take();
            use(p);
            Thread.sleep(60000);
        }
    }

    static final class Tick { long at; int n; }

    public static void takesTicks() throws Exception { takesTicks$loop(new LinkedBlockingQueue<>(List.of(new Tick()))); }

    static void takesTicks$loop(BlockingQueue<Tick> q) throws Exception {
        while (true) {
            Tick p = q.take();
            sink += p.n;
            Thread.sleep(60000);
        }
    }
}
