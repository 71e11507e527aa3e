import java.io.*;
import java.lang.ref.*;
import java.nio.channels.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.*;
import java.util.logging.*;
import java.util.stream.*;

/**
 * More locals that keep an object alive on purpose. The collection is asked for through reflection,
 * so that only what is known about the value itself can protect it. Each case then sets a later
 * variable, which could take over the slot.
 */
public class KeepAliveMore extends Watching {
    public static void watchedByHelper() throws Exception {
        byte[] data = new byte[4 << 20];
        watch(data);
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    static Object strong;

    public static void readFromWeakReference() throws Exception {
        strong = new Object();
        watch(strong);
        Object keep = watched.get();
        strong = null;
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    static void failWatched() {
        RuntimeException failure = new RuntimeException();
        watch(failure);
        throw failure;
    }

    static void failFurtherDown() { failWatched(); }

    public static void caughtException() throws Exception {
        try {
            failFurtherDown();
        } catch (RuntimeException failure) {
            long later = System.nanoTime();
            collect();
            check(watched.get() != null, later);
        }
    }

    public static void constructorReference() throws Exception {
        Function<Object, Reference<Object>> weakly = WeakReference::new;
        Object token = new Object();
        watched = weakly.apply(token);
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    interface Strength { Reference<Object> refer(Object value); }

    static final Strength weakly = WeakReference::new;

    public static void constructorReferenceInField() throws Exception {
        Object token = new Object();
        watched = weakly.refer(token);
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    public static void madeByConstructorReference() throws Exception {
        Callable<Object> maker = Base::new;
        Object made = maker.call();
        long later = System.nanoTime();
        collect();
        check(!Base.released.get(), later);
    }

    public static void madeInStream() throws Exception {
        Object made = Stream.of(1, 2).map(number -> new Base()).collect(Collectors.toList());
        long later = System.nanoTime();
        collect();
        check(!Base.released.get(), later);
    }

    public static void madeIfAbsent() throws Exception {
        Map<String, Object> made = new HashMap<>();
        made.computeIfAbsent("key", key -> new Base());
        long later = System.nanoTime();
        collect();
        check(!Base.released.get(), later);
    }

    public static void madeForEachElement() throws Exception {
        Object[] made = new Object[2];
        Arrays.setAll(made, index -> new Base());
        long later = System.nanoTime();
        collect();
        check(!Base.released.get(), later);
    }

    public static void madeOrElse() throws Exception {
        Object made = Optional.empty().orElseGet(Base::new);
        long later = System.nanoTime();
        collect();
        check(!Base.released.get(), later);
    }

    static Object make(Supplier<Object> maker) { return maker.get(); }

    public static void madeByHelperThroughLambda() throws Exception {
        Object made = make(() -> new Base());
        long later = System.nanoTime();
        collect();
        check(!Base.released.get(), later);
    }

    public static void addedByLambda() throws Exception {
        List<Object> made = new ArrayList<>();
        Stream.of(1, 2).forEach(number -> made.add(new Base()));
        long later = System.nanoTime();
        collect();
        check(!Base.released.get(), later);
    }

    public static void watchedByStreamStage() throws Exception {
        Object token = new Object();
        watched = Stream.of(token).map(WeakReference::new).findFirst().get();
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    static void apply(Consumer<Object> action, Object value) { action.accept(value); }

    public static void watchedByLambdaThatHelperRuns() throws Exception {
        Object token = new Object();
        apply(KeepAliveMore::watch, token);
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    interface Factory { Object make(); }

    static final Factory factory = Base::new;

    public static void madeByOwnFactory() throws Exception {
        Object made = factory.make();
        long later = System.nanoTime();
        collect();
        check(!Base.released.get(), later);
    }

    static final ObjLongConsumer<Object> watcher = (value, time) -> watch(value);

    public static void watchedByCallback() throws Exception {
        Object token = new Object();
        watcher.accept(token, 0);
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    static final ObjIntConsumer<Object> ownWatcher = new ObjIntConsumer<Object>() {
        public void accept(Object value, int index) { watch(value); }
    };

    public static void watchedByOwnImplementation() throws Exception {
        Object token = new Object();
        ownWatcher.accept(token, 0);
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    public static void elementsWatchedInLoop() throws Exception {
        List<Object> tokens = new ArrayList<>();
        for (int i = 0; i < 3; i++) tokens.add(new Object());
        for (Object token : tokens) watch(token);
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    public static void elementOfCopyIsWatched() throws Exception {
        List<Object> tokens = new ArrayList<>();
        tokens.add(new Object());
        watch(new ArrayList<>(tokens).get(0));
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    static void watchAll(Object... values) {
        for (Object value : values) watch(value);
    }

    public static void watchedAmongVarargs() throws Exception {
        Object token = new Object();
        watchAll("first", token);
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    public static void watchedInStream() throws Exception {
        Object token = new Object();
        List.of(token).stream().forEach(KeepAliveMore::watch);
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    public static void keyAmongManyOfWeakMap() throws Exception {
        Object key = new Object();
        names.putAll(Map.of(key, "name"));
        long later = System.nanoTime();
        collect();
        check(names.keySet().iterator().hasNext(), later);
    }

    static Object watchedToken() {
        Object token = new Object();
        watch(token);
        return token;
    }

    public static void watchedByItsMaker() throws Exception {
        Object token = watchedToken();
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    public static void insideLargeWrapper() throws Exception {
        Object[] box = { watchedToken(), new byte[4 << 20] };
        long later = System.nanoTime();
        System.gc();
        check(watched.get() != null, later);
    }

    public static void partIsWatched() throws Exception {
        Holder holder = new Holder(4 << 20);
        watch(holder.data());
        long later = System.nanoTime();
        System.gc();
        check(watched.get() != null, later);
    }

    public static void watchedParameter() throws Exception { watchedParameter$callee(watchedToken()); }

    static void watchedParameter$callee(Object token) throws Exception {
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    public static void keyOfWeakMapInField() throws Exception {
        Object key = new Object();
        names.put(key, "name");
        long later = System.nanoTime();
        collect();
        check(names.keySet().iterator().hasNext(), later);
    }

    static class Listeners {
        final Set<Runnable> all = Collections.newSetFromMap(new WeakHashMap<>());

        void add(Runnable listener) { all.add(listener); }
    }

    public static void weakListener() throws Exception {
        Listeners listeners = new Listeners();
        byte[] state = new byte[4 << 20];
        Runnable listener = () -> use(state);
        listeners.add(listener);
        long later = System.nanoTime();
        collect();
        check(listeners.all.iterator().hasNext(), later);
    }

    public static void phantomReferenced() throws Exception {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        Object owner = new Object();
        Reference<Object> phantom = new PhantomReference<>(owner, queue);
        long later = System.nanoTime();
        collect();
        check(queue.poll() != phantom, later);
    }

    static class Image extends Base {
        final byte[] pixels = new byte[4 << 20];

        void show() throws Exception {
            long later = System.nanoTime();
            collect();
            check(!released.get(), later);
        }
    }

    public static void inheritedFinalizer() throws Exception {
        Object image = new Image();
        long later = System.nanoTime();
        System.gc();
        collect();
        check(!Base.released.get(), later);
    }

    public static void thisHasFinalizer() throws Exception { new Image().show(); }

    static class Session {
        final Object handle = new Base();
    }

    public static void ownerOfFinalizable() throws Exception {
        List<Session> sessions = new ArrayList<>();
        sessions.add(new Session());
        long later = System.nanoTime();
        collect();
        check(!Base.released.get(), later);
    }

    static Object configure(String name) {
        Logger logger = Logger.getLogger(name);
        logger.setLevel(Level.OFF);
        return logger;
    }

    public static void loggerFromHelper() throws Exception {
        Object logger = configure("app.cache");
        long later = System.nanoTime();
        collect();
        check(Logger.getLogger("app.cache").getLevel() == Level.OFF, later);
    }

    public static void fileLock() throws Exception {
        File file = input();
        FileLock lock = new RandomAccessFile(file, "rw").getChannel().lock();
        long later = System.nanoTime();
        collect();
        try (RandomAccessFile again = new RandomAccessFile(file, "rw")) {
            again.getChannel().tryLock();
            check(false, later);
        } catch (OverlappingFileLockException stillLocked) {
            check(true, later);
        }
    }

    public static void unknownValueBeforeWait() throws Exception {
        Object token = KeepAliveMore.class.getDeclaredMethod("watchedToken").invoke(null);
        long later = System.nanoTime();
        System.gc();
        check(watched.get() != null, later);
    }

    @interface ReachabilitySensitive {}

    static class Native {
        @ReachabilitySensitive final byte[] memory = new byte[4 << 20];

        Native() throws Exception { Watching.class.getDeclaredMethod("watch", Object.class).invoke(null, this); }
    }

    public static void annotated() throws Exception {
        Native handle = new Native();
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }
}
