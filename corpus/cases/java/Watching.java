import java.lang.ref.*;
import java.util.*;
import java.util.concurrent.atomic.AtomicBoolean;

/** What the cases share that watch an object. `collect` hides the collection behind reflection. */
class Watching extends Common {
    static final Map<Object, String> names = Collections.synchronizedMap(new WeakHashMap<>());
    static Reference<Object> watched;

    static void collect() throws Exception {
        for (int i = 0; i < 2; i++) {
            System.class.getMethod("gc").invoke(null);
            System.class.getMethod("runFinalization").invoke(null);
        }
    }

    /** Waits until the harness has measured the heap, and then collects. */
    static void pause() throws Exception {
        try { serve(); } catch (InterruptedException e) { }
        collect();
    }

    static void check(boolean holds, long later) {
        if (!holds) throw new IllegalStateException("collected early");
    }

    static void watch(Object value) { watched = new WeakReference<>(value); }

    static class Base {
        static final AtomicBoolean released = new AtomicBoolean();

        @Override
        @SuppressWarnings({"deprecation", "removal"})
        protected void finalize() { released.set(true); }
    }
}
