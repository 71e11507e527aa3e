import java.io.File;
import java.lang.reflect.*;
import java.net.*;
import java.util.*;

/**
 * Asks the JVM itself whether each case holds on to its 40 MB payload, and prints
 * "Class.method held", "freed" or "broken: ...".
 *
 * A case is a public static method without parameters. It runs in a thread and a class loader of
 * its own until it blocks, ends, runs out of memory or starts to spin. The heap is then collected
 * and measured, and the thread is interrupted.
 *
 *   java -Xint -Xmx72m -Xmn4m -XX:+UseSerialGC Harness CLASSPATH CLASS...
 */
public class Harness {
    public static void main(String[] args) throws Exception {
        List<URL> urls = new ArrayList<>();
        for (String entry : args[0].split(File.pathSeparator)) urls.add(new File(entry).toURI().toURL());
        URL[] classpath = urls.toArray(new URL[0]);
        for (String name : Arrays.copyOfRange(args, 1, args.length)) {
            Set<String> cases = new TreeSet<>();
            for (Method method : load(classpath, name).getDeclaredMethods()) {
                boolean isOpen = Modifier.isPublic(method.getModifiers()) && Modifier.isStatic(method.getModifiers());
                if (isOpen && method.getParameterCount() == 0 && method.getReturnType() == void.class) {
                    cases.add(method.getName());
                }
            }
            for (String method : cases) System.out.println(name + "." + method + " " + judge(classpath, name, method));
        }
    }

    static Class<?> load(URL[] classpath, String name) throws ClassNotFoundException {
        return new URLClassLoader(classpath, null).loadClass(name);
    }

    static String judge(URL[] classpath, String name, String method) throws Exception {
        // What an earlier case left behind would be counted against this one.
        while (used() > 8 << 20) System.runFinalization();
        Method body = load(classpath, name).getMethod(method);
        Throwable[] thrown = new Throwable[1];
        Thread thread = new Thread(() -> {
            try {
                body.invoke(null);
            } catch (ReflectiveOperationException e) {
                thrown[0] = e.getCause() == null ? e : e.getCause();
            }
        });
        thread.start();
        for (int idle = 0; idle < 3 && thread.isAlive(); Thread.sleep(1)) {
            boolean isBusy = thread.getState() == Thread.State.RUNNABLE && !thread.getName().equals("spinning");
            idle = isBusy ? 0 : idle + 1;
        }
        long used = used();
        Throwable outcome = thrown[0];
        thread.interrupt();
        thread.join();
        // A case may have waited for a finalizer, and fail only now.
        if (outcome == null && thrown[0] instanceof IllegalStateException) outcome = thrown[0];
        if (outcome != null && !(outcome instanceof OutOfMemoryError)) return "broken: " + outcome;
        return outcome != null || used > 30 << 20 ? "held" : "freed";
    }

    static long used() {
        System.gc();
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }
}
