package demo;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** Profiles a sample file, then scores each file named on standard input against that profile. */
public final class Server {
    public static void main(String[] args) throws IOException, InterruptedException {
        if (args.length != 1) {
            System.err.println("usage: java -jar demo.jar SAMPLE < FILE_NAMES");
            return;
        }
        byte[] sample = Files.readAllBytes(Path.of(args[0]));
        int[] counts = new int[Profile.TRIGRAMS];
        for (int i = 2; i < sample.length; i++) counts[Profile.trigram(sample, i)]++;
        Profile profile = new Profile(counts);

        BlockingQueue<Upload> uploads = new LinkedBlockingQueue<>(4);
        Thread scorer = new Thread(new Scorer(profile, uploads), "scorer");
        scorer.start();
        Upload.readAll(System.in, uploads);
        scorer.join();
    }
}
