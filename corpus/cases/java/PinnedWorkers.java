import java.io.*;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.stream.*;

/** Workers in several styles, and values whose slot holds a kept value on another path. */
public class PinnedWorkers extends Common {
    static volatile boolean running = true;

    static class Job implements Runnable {
        final byte[] body;
        Job(byte[] body) { this.body = body; }
        public void run() { sink += body.length; }
    }

    static BlockingQueue<Job> oneJob() { BlockingQueue<Job> q = new LinkedBlockingQueue<>(); q.add(new Job(load())); return q; }

    public static void loadedInTryThenServed() throws Exception {
        try {
            byte[] data = Files.readAllBytes(input().toPath());
            sink += data.length;
        } catch (IOException e) {
            e.printStackTrace();
        }
        serve();
    }

    static java.lang.ref.Reference<Object> watched;

    /** One slot holds a watched key on the first call, and the payload on the second. */
    public static void keyOrPayload() throws Exception {
        keyOrPayload$once(true);
        keyOrPayload$once(false);
    }

    static void keyOrPayload$once(boolean hasKey) throws Exception {
        if (hasKey) {
            Object key = new Object();
            watched = new java.lang.ref.WeakReference<>(key);
        } else {
            byte[] data = load();
            sink += data.length;
        }
        System.gc();
        if (!hasKey) serve();
        else if (watched.get() == null) throw new IllegalStateException("collected early");
    }

    /** The loop's exit leads straight to where the slot may hold an unknown value instead. */
    public static void loopEndsBranch() throws Exception {
        if (!enabled()) {
            Object name = Thread.currentThread().getName();
            use(name);
        } else {
            byte[] data = load();
            while (sink < data.length) sink += 1 << 20;
        }
        serve();
    }

    public static void reloadEveryMinute() throws Exception {
        Path path = input().toPath();
        while (running) {
            try {
                byte[] data = Files.readAllBytes(path);
                sink += data.length;
            } catch (IOException e) { e.printStackTrace(); }
            Thread.sleep(60_000);
        }
    }

    public static void workerAfterGreeting() throws Exception { workerAfterGreeting$loop(oneJob()); }

    static void workerAfterGreeting$loop(BlockingQueue<Job> jobs) throws Exception {
        if (enabled()) { String name = Thread.currentThread().getName(); use(name); } else { String name = "worker"; use(name); }
        while (running) {
            Job job = jobs.take();
            job.run();
        }
    }

    public static void workerThrottled() throws Exception { workerThrottled$loop(oneJob()); }

    static void workerThrottled$loop(BlockingQueue<Job> jobs) throws Exception {
        while (running) {
            Job job = jobs.take();
            job.run();
            Thread.sleep(60_000);
        }
    }

    public static void workerPollsThenSleeps() throws Exception { workerPollsThenSleeps$loop(oneJob()); }

    static void workerPollsThenSleeps$loop(Queue<Job> jobs) throws Exception {
        while (running) {
            Job job = jobs.poll();
            if (job != null) job.run();
            Thread.sleep(60_000);
        }
    }

    public static void workerWithFreshBatch() throws Exception { workerWithFreshBatch$loop(oneJob()); }

    static void workerWithFreshBatch$loop(BlockingQueue<Job> jobs) throws Exception {
        while (running) {
            List<Job> batch = new ArrayList<>();
            jobs.drainTo(batch);
            batch.forEach(Job::run);
            Thread.sleep(60_000);
        }
    }

    public static void workerKeepsBodyOfJob() throws Exception { workerKeepsBodyOfJob$loop(oneJob()); }

    static void workerKeepsBodyOfJob$loop(BlockingQueue<Job> jobs) throws Exception {
        byte[] body = null;
        while (running) {
            body = jobs.take().body;
            sink += body.length;
        }
    }

    public static void workerOnSingleSlot() throws Exception { workerOnSingleSlot$loop(new AtomicReference<>(new Job(load()))); }

    static void workerOnSingleSlot$loop(AtomicReference<Job> pending) throws Exception {
        while (running) {
            Job job = pending.getAndSet(null);
            if (job != null) job.run();
            Thread.sleep(60_000);
        }
    }

    static List<Job> nextBatch(BlockingQueue<Job> jobs) throws InterruptedException {
        List<Job> batch = new ArrayList<>();
        batch.add(jobs.take());
        jobs.drainTo(batch, 99);
        return batch;
    }

    public static void workerOnBatchHelper() throws Exception { workerOnBatchHelper$loop(oneJob()); }

    static void workerOnBatchHelper$loop(BlockingQueue<Job> jobs) throws Exception {
        List<Job> batch = nextBatch(jobs);
        while (running) {
            sink += batch.size();
            batch = nextBatch(jobs);
        }
    }

    public static void readByAvailable() throws Exception {
        FileInputStream in = new FileInputStream(input());
        byte[] data = new byte[in.available()];
        for (int at = 0; at < data.length; ) at += in.read(data, at, 1 << 20);
        in.close();
        use(data);
        serve();
    }

    public static void filledByForEach() throws Exception {
        List<byte[]> pages = new ArrayList<>();
        IntStream.range(0, 400).forEach(i -> pages.add(new byte[100 << 10]));
        sink += pages.size();
        serve();
    }

    public static void summedThenServed() throws Exception {
        long[] samples = new long[5 << 20];
        LongSummaryStatistics stats = Arrays.stream(samples, 0, 10).summaryStatistics();
        serve();
        use(stats);
    }

    static Optional<Job> next(BlockingQueue<Job> jobs) throws InterruptedException {
        return Optional.ofNullable(jobs.poll(1, TimeUnit.HOURS));
    }

    public static void workerOnOptional() throws Exception { workerOnOptional$loop(oneJob()); }

    static void workerOnOptional$loop(BlockingQueue<Job> jobs) throws Exception {
        for (Optional<Job> job = next(jobs); job.isPresent(); job = next(jobs)) job.get().run();
    }
}
