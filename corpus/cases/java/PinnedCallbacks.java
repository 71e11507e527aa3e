import java.util.function.Supplier;

/** A generic helper passes on what a lambda makes. */
public class PinnedCallbacks extends Common {
    static <T> T timed(Supplier<T> work) {
        long start = System.nanoTime();
        try {
            return work.get();
        } finally {
            sink += System.nanoTime() - start;
        }
    }

    public static void timedSupplier() throws Exception {
        byte[] data = timed(() -> load());
        use(data);
        serve();
    }

    static <T> T retried(Supplier<T> work) {
        for (int attempt = 0; ; attempt++) {
            try {
                return work.get();
            } catch (IllegalArgumentException e) {
                if (attempt == 2) throw e;
            }
        }
    }

    public static void retriedSupplier() throws Exception {
        byte[] data = retried(Common::load);
        use(data);
        serve();
    }
}
