import java.io.IOException;
import java.lang.ref.WeakReference;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.*;
import java.util.concurrent.CountDownLatch;

/**
 * Parks one thread in each public method, named after it, prints "ready", and waits for its input
 * to end. Every size comes from the argument, so that only a heap dump can tell it.
 */
public class Parked {
    static final CountDownLatch NEVER = new CountDownLatch(1);
    static int size;
    static long sink;
    static Object cache;
    static WeakReference<Object> watcher;

    static byte[] load(int units) { return units == 0 ? null : new byte[units * size]; }
    static void use(byte[] data) { sink += data == null ? 0 : data.length; }
    static void use(Object first, int second) { sink += second; }
    static int park() throws InterruptedException { NEVER.await(); return 0; }

    public static void betweenLiveTwins() throws Exception {
        byte[] before = load(1), spent = load(2), after = load(3);
        use(spent);
        park();
        use(before);
        use(after);
    }

    static final class Link { Link next; Object value; }

    public static void smallObjects() throws Exception {
        Link chain = chain(size / 16);
        sink += chain.hashCode();
        park();
    }

    static Link chain(int length) {
        Link head = null;
        for (int i = 0; i < length; i++) {
            Link link = new Link();
            link.next = head;
            link.value = new Object[2];
            head = link;
        }
        return head;
    }

    public static void alsoInField() throws Exception {
        byte[] data = load(8);
        cache = data;
        park();
    }

    public static void alsoInLiveList() throws Exception {
        byte[] data = load(6);
        List<byte[]> kept = new ArrayList<>();
        kept.add(data);
        park();
        sink += kept.size();
    }

    public static void onlyWeaklyElsewhere() throws Exception {
        byte[] data = load(1);
        watcher = new WeakReference<>(data);
        park();
    }

    public static void alsoAnOperand() throws Exception {
        byte[] data = load(1);
        use(data, park());
    }

    public static void aliased() throws Exception {
        byte[] data = load(3);
        byte[] same = data;
        aliased$inner(same);
    }

    static void aliased$inner(byte[] parameter) throws Exception {
        use(parameter);
        park();
    }

    public static void hiddenIterator() throws Exception {
        for (byte[] chunk : List.of(load(1), load(1))) use(chunk);
        park();
    }

    public static void oneOfTwoIsNull() throws Exception {
        byte[] dead = load(0), live = load(2);
        use(dead);
        park();
        use(live);
    }

    public static void nullToldApartByType() throws Exception {
        Map<String, String> absent = size < 0 ? new HashMap<>() : null;
        byte[] dead = load(2);
        use(dead);
        park();
        use(absent, 0);
    }

    /** The dead string shows that the frame is interpreted, so `dead` is still there, and not null. */
    public static void nullToldApartByUse() throws Exception {
        String witness = "interpreted";
        byte[] dead = load(2), live = load(0);
        sink += dead.length;
        park();
        use(live);
    }

    public static void eitherIsDead() throws Exception {
        byte[] first = load(0), second = load(2);
        use(first);
        use(second);
        park();
    }

    public static void twoCallsOnOneLine() throws Exception {
        byte[] data = load(2);
        Thread.yield(); use(data); park();
    }

    public static void sameCallTwiceOnOneLine() throws Exception {
        byte[] data = load(2);
        park(); use(data); park();
    }

    public static void twoThreads() throws Exception {
        Thread other = new Thread(Parked::twoThreads$work, "helper");
        other.setDaemon(true);
        other.start();
        while (other.getState() != Thread.State.WAITING) Thread.yield();
        twoThreads$work();
    }

    static void twoThreads$work() {
        byte[] scratch = load(1);
        use(scratch);
        try { park(); } catch (InterruptedException e) { throw new IllegalStateException(e); }
    }

    public static void inAnInitialiser() throws Exception {
        byte[] data = load(1);
        use(data);
        sink += Slow.VALUE;
    }

    static final class Slow {
        static final int VALUE;
        static {
            try { VALUE = park(); } catch (InterruptedException e) { throw new IllegalStateException(e); }
        }
    }

    public static void main(String[] args) throws InterruptedException, IOException {
        size = Integer.parseInt(args[0]);
        for (Method method : Parked.class.getDeclaredMethods()) {
            if (!Modifier.isPublic(method.getModifiers()) || method.getParameterCount() > 0) continue;
            Thread thread = new Thread(() -> {
                try {
                    method.invoke(null);
                } catch (ReflectiveOperationException e) {
                    e.printStackTrace();
                    System.exit(1);
                }
            }, method.getName().equals("smallObjects") ? "小さい" : method.getName());
            thread.setDaemon(true);
            thread.start();
            while (thread.getState() != Thread.State.WAITING) Thread.sleep(1);
        }
        System.out.println("ready");
        System.in.read();
    }
}
