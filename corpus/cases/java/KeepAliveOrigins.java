import java.io.*;
import java.lang.invoke.*;

/** The watched object comes from reflection, the string table, or one of many implementations. */
public class KeepAliveOrigins extends Watching {
    public static class Plugin extends Base {
        public static Object create() { return new Plugin(); }
    }

    static Object instantiate(String name) throws Exception {
        return Class.forName("KeepAliveOrigins$" + name).getConstructor().newInstance();
    }

    public static void byConstructor() throws Exception {
        Object plugin = Plugin.class.getConstructor().newInstance();
        long later = System.nanoTime();
        collect();
        check(!Base.released.get(), later);
    }

    public static void byHelper() throws Exception {
        Object plugin = instantiate("Plugin");
        long later = System.nanoTime();
        collect();
        check(!Base.released.get(), later);
    }

    public static void byMethod() throws Exception {
        Object plugin = Plugin.class.getMethod("create").invoke(null);
        long later = System.nanoTime();
        collect();
        check(!Base.released.get(), later);
    }

    public static void byHandle() throws Throwable {
        Object plugin = MethodHandles.lookup().findStatic(Plugin.class, "create", MethodType.methodType(Object.class)).invoke();
        long later = System.nanoTime();
        collect();
        check(!Base.released.get(), later);
    }

    static class Host {
        final byte[] buffer = new byte[2 << 20];
        final Object guest;

        Host(Object guest) { this.guest = guest; }
    }

    public static void largeOwnerOfReflected() throws Exception {
        Host host = new Host(instantiate("Plugin"));
        long later = System.nanoTime();
        System.gc();
        System.runFinalization();
        check(!Base.released.get(), later);
    }

    static class Session implements Serializable {
        private void readObject(ObjectInputStream in) { watch(this); }
    }

    static byte[] saved() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) { out.writeObject(new Session()); }
        return bytes.toByteArray();
    }

    static Object restore() throws Exception { return new ObjectInputStream(new ByteArrayInputStream(saved())).readObject(); }

    public static void deserialised() throws Exception {
        Object session = restore();
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    static void watchName(long id) { watch(("lock-" + id).intern()); }

    public static void interned() throws Exception {
        long id = System.nanoTime();
        String name = ("lock-" + id).intern();
        watchName(id);
        long later = System.nanoTime();
        collect();
        check(watched.get() != null, later);
    }

    interface Driver { Object connect(); }

    static Object handle() { return new Base(); }

    /** More than a call's summary joins, and only the last makes something watched. */
    enum Drivers implements Driver {
        A { public Object connect() { return "a"; } },
        B { public Object connect() { return "b"; } },
        C { public Object connect() { return "c"; } },
        D { public Object connect() { return "d"; } },
        E { public Object connect() { return "e"; } },
        F { public Object connect() { return "f"; } },
        G { public Object connect() { return "g"; } },
        H { public Object connect() { return "h"; } },
        I { public Object connect() { return "i"; } },
        NATIVE { public Object connect() { return handle(); } }
    }

    static Driver driver = Drivers.NATIVE;
    static Object connect() { return driver.connect(); }

    public static void oneOfManyTargets() throws Exception {
        Object connection = driver.connect();
        long later = System.nanoTime();
        collect();
        check(!Base.released.get(), later);
    }

    public static void oneOfManyTargetsByHelper() throws Exception {
        Object connection = connect();
        long later = System.nanoTime();
        collect();
        check(!Base.released.get(), later);
    }

    public static void largeOwnerOfManyTargets() throws Exception {
        Host host = new Host(connect());
        long later = System.nanoTime();
        System.gc();
        System.runFinalization();
        check(!Base.released.get(), later);
    }
}
