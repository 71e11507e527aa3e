package generator;

import java.lang.reflect.InvocationTargetException;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.function.IntSupplier;
import java.util.function.UnaryOperator;

/**
 * All that generated code calls. Everything it is given, in order, goes into one hash. It is never
 * among slotwise's inputs, so slotwise knows neither these methods nor these types' supertypes.
 */
public final class Effects {
    public static final CountDownLatch OPEN = new CountDownLatch(0);
    public static int shared;

    static Runnable observer = () -> {};
    /** Sees each new object that {@link Retention} follows. */
    static UnaryOperator<Object> tracker = UnaryOperator.identity();
    static long events;

    private static Random random;
    private static long hash;
    private static int fuel;

    /** Runs a generated class on the inputs that `seed` decides, and returns the hash of all it did. */
    static long trace(Class<?> generated, long seed) throws ReflectiveOperationException {
        random = new Random(seed * 0x9E3779B97F4A7C15L);
        hash = shared = 0;
        fuel = 8;
        try {
            generated.getMethod("run").invoke(null);
        } catch (InvocationTargetException e) {
            if (!(e.getCause() instanceof RuntimeException)) throw e;
            record(e.getCause());
        }
        return hash * 31 + shared;
    }

    public static class Base implements IntSupplier {
        public int value;

        @Override
        public int getAsInt() { return value++; }
    }

    public static final class Left extends Base {
        public Left(int value) { this.value = value; }
    }

    public static final class Right extends Base {
        public Right(int value) { this.value = ~value; }
    }

    /** An object that the generated program could see die, so a rewrite must not let it go sooner. */
    static final class Watched {}

    public static final class Planned extends RuntimeException {}

    public static void record(long value) {
        events++;
        hash = (hash ^ value) * 0x100000001B3L + (hash >>> 29);
    }

    public static void record(int value) { record((long) value); }
    public static void record(float value) { record(Float.floatToIntBits(value)); }
    public static void record(double value) { record(Double.doubleToLongBits(value)); }

    public static void record(Object value) {
        record(value == null ? 0 : value.getClass().getName().hashCode());
        if (value instanceof String text) record(text.hashCode());
        if (value instanceof int[] numbers) record(Arrays.hashCode(numbers));
        if (value instanceof Base base) record(base.value);
        if (value instanceof Throwable thrown) {
            for (StackTraceElement frame : thrown.getStackTrace()) {
                if (frame.getClassName().startsWith("Seed")) record(frame.getLineNumber());
            }
        }
    }

    public static int nextI() {
        record(1);
        return random.nextInt(9) - 3;
    }

    public static long nextJ() { return (long) nextI() << 32 | random.nextInt(100); }
    public static float nextF() { return nextI() / 4f; }
    public static double nextD() { return nextI() / 8d; }
    public static String nextString() { return "s" + nextI(); }
    public static Left nextLeft() { return new Left(nextI()); }
    public static Right nextRight() { return new Right(nextI()); }
    public static Object nextObject() { return tracker.apply(new int[] {nextI()}); }
    public static Object nextWatched() { return tracker.apply(new Watched()); }
    public static Throwable planned() { return new Planned(); }

    public static boolean fuel() { return nextI() > 0 && fuel-- > 0; }

    public static void mayThrow() {
        if (nextI() > 3) throw new Planned();
    }

    public static void observe() { observer.run(); }

    /** Called where the operand stack is empty, so that only slots can hold anything. */
    public static void observeLocals() { observer.run(); }

    /** Stands in for `newarray byte`, which is large only for slotwise's sake. */
    public static byte[] allocate(int size) {
        record(size);
        observe();
        return (byte[]) tracker.apply(new byte[1]);
    }
}
