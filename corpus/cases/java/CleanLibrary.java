import java.io.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.stream.*;

/** What looks large has been let go by a library, or never was large. */
public class CleanLibrary extends Common {
    static volatile boolean running = true;

    enum Command { START, STOP }

    public static void closedWrapperDropsBuffer() throws Exception {
        BufferedInputStream in = new BufferedInputStream(new FileInputStream(input()), SIZE);
        sink += in.read();
        in.close();
        serve();
    }

    public static void closedReaderDropsText() throws Exception {
        StringReader in = new StringReader("x".repeat(SIZE));
        sink += in.read();
        in.close();
        serve();
    }

    public static void finishedTaskDropsInput() throws Exception {
        FutureTask<Integer> task = new FutureTask<>(finishedTaskDropsInput$job(load()));
        task.run();
        sink += task.get();
        serve();
    }

    static Callable<Integer> finishedTaskDropsInput$job(byte[] data) { return () -> data.length; }

    public static void linesCounted() throws Exception {
        Long count = new Lines().lines().collect(Collectors.counting());
        use(count);
        serve();
    }

    public static void workerOnEnumCommands() throws Exception {
        BlockingQueue<Command> q = new LinkedBlockingQueue<>(List.of(Command.START));
        Command command = null;
        while (running) {
            command = q.take();
            if (command == Command.STOP) break;
        }
    }

    public static void compressedInMemory() throws Exception {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new java.util.zip.GZIPOutputStream(packed)) {
            for (int i = 0; i < 400; i++) out.write(new byte[100 << 10]);
        }
        sink += packed.size();
        serve();
    }

    public static void closedThroughWrapper() throws Exception {
        try (LineNumberReader in = new LineNumberReader(new StringReader("x".repeat(SIZE)))) {
            sink += in.read();
        }
        serve();
    }

    public static void sleepsWhenBatchIsEmpty() throws Exception {
        sleepsWhenBatchIsEmpty$loop(new LinkedBlockingQueue<>(List.of(load())));
    }

    static void sleepsWhenBatchIsEmpty$loop(BlockingQueue<byte[]> jobs) throws Exception {
        while (running) {
            List<byte[]> batch = new ArrayList<>();
            if (jobs.drainTo(batch) == 0) Thread.sleep(60_000);
            else use(batch);
        }
    }
}
