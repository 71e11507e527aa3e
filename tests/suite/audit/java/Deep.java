/** Prints how deep each recursion gets before StackOverflowError. */
public class Deep {
    static int depth;

    static void narrow() {
        depth++;
        narrow();
    }

    static void wide(long a, long b, long c) {
        long d = 1, e = 2, f = 3, g = 4, h = 5, i = 6, j = 7, k = 8, l = 9, m = 10;
        depth++;
        wide(a, b, c);
    }

    /** Six words of operands wait under each call. */
    static long operands(long n) {
        depth++;
        return n + (n * (n - operands(n + 1)));
    }

    int instance(String text, int n) {
        depth++;
        return 1 + instance(text, n + 1);
    }

    synchronized void locked() {
        depth++;
        locked();
    }

    static void ping(int n) {
        depth++;
        pong(n, 1L, 2L);
    }

    static void pong(int n, long a, long b) {
        ping(n + 1);
    }

    static void measure(String name, Runnable recursion) {
        depth = 0;
        try {
            recursion.run();
        } catch (StackOverflowError e) {
            System.out.println(name + " " + depth);
        }
    }

    public static void main(String[] args) {
        measure("narrow", Deep::narrow);
        measure("wide", () -> wide(0, 0, 0));
        measure("operands", () -> operands(0));
        measure("instance", () -> new Deep().instance("", 0));
        measure("locked", () -> new Deep().locked());
        measure("ping", () -> ping(0));
    }
}
