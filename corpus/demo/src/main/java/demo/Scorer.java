package demo;

import java.util.concurrent.BlockingQueue;

/** The worker thread. */
final class Scorer implements Runnable {
    private final Profile profile;
    private final BlockingQueue<Upload> uploads;

    Scorer(Profile profile, BlockingQueue<Upload> uploads) {
        this.profile = profile;
        this.uploads = uploads;
    }

    @Override
    public void run() {
        try {
            Upload upload = uploads.take();
            while (upload != Upload.END) {
                System.out.printf("%.2f %s%n", profile.score(upload.content), upload.name);
                upload = uploads.take();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
