import java.util.concurrent.CountDownLatch;

/** Locks whose temporaries invite coalescing. HotSpot compiles a method only if it can pair them. */
public class Monitors {
    static final Object LOCK = new Object();
    static int count;

    int onThis() {
        synchronized (this) { return count++; }
    }

    static void onParameter(Object lock, boolean early) {
        synchronized (lock) {
            if (early) return;
            count++;
        }
        synchronized (lock) { count++; }
    }

    static void onConstant() {
        String name = "lock";
        synchronized (name) { count++; }
        synchronized ("other") { count++; }
        synchronized (Monitors.class) { count++; }
    }

    static void nested(Object outer, Object inner) {
        synchronized (outer) {
            synchronized (inner) { count++; }
        }
    }

    /** HotSpot cannot pair these even before a rewrite, which shows that the log is on. */
    static void reentrant(Object lock) {
        synchronized (lock) {
            synchronized (lock) { count++; }
        }
    }

    static void reentrantThroughField() {
        Object outer = LOCK, inner = LOCK;
        synchronized (outer) {
            synchronized (inner) { count++; }
        }
    }

    static void inLoop(Object lock, Object[] others) {
        for (Object other : others) {
            synchronized (lock) {
                if (other == null) continue;
                count++;
            }
        }
    }

    static void reassigned(Object lock, Object other) {
        Object current = count > 0 ? lock : other;
        synchronized (current) {
            current = other;
            count += current.hashCode() & 0;
        }
        synchronized (current) { count++; }
    }

    static void caught(Object lock) {
        try {
            synchronized (lock) { count += 1 / (count - count); }
        } catch (ArithmeticException e) {
            synchronized (lock) { count++; }
        } finally {
            synchronized (LOCK) { count++; }
        }
    }

    static void released() throws InterruptedException {
        synchronized (new byte[2 << 20]) { count++; }
        new CountDownLatch(0).await();
    }

    public static void main(String[] args) throws InterruptedException {
        Object a = new Object(), b = new Object();
        new Monitors().onThis();
        onParameter(a, false);
        onConstant();
        nested(a, b);
        reentrant(a);
        reentrantThroughField();
        inLoop(a, new Object[] {b, null});
        reassigned(a, b);
        caught(a);
        released();
        System.out.println("count " + count);
    }
}
