package demo;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.BlockingQueue;

/** A file that waits to be scored. */
final class Upload {
    static final Upload END = new Upload("", new byte[0]);

    final String name;
    final byte[] content;

    private Upload(String name, byte[] content) {
        this.name = name;
        this.content = content;
    }

    /** Queues the file named on each line of `names`, and then {@link #END}. */
    static void readAll(InputStream names, BlockingQueue<Upload> uploads) throws IOException, InterruptedException {
        try (BufferedReader lines = new BufferedReader(new InputStreamReader(names))) {
            for (String name; (name = lines.readLine()) != null; ) {
                uploads.put(new Upload(name, Files.readAllBytes(Path.of(name))));
            }
        } finally {
            uploads.put(END);
        }
    }
}
