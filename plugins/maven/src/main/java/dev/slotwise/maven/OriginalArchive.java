package dev.slotwise.maven;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import dev.slotwise.launcher.Digests;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * A copy of an archive as it was packaged, from which each rewrite starts. It is needed where Maven
 * does not package again: with {@code addMavenDescriptor} off, or if the goal runs twice in a build.
 */
final class OriginalArchive {
    private final Path archive;
    private final Path copy;
    private final Path digestOfRewritten;

    OriginalArchive(File archive, File scratchFolder) {
        this.archive = archive.toPath();
        // Not named *.jar, so that no search for the build's jars finds it.
        copy = new File(scratchFolder, archive.getName() + ".original").toPath();
        digestOfRewritten = new File(scratchFolder, archive.getName() + ".rewritten").toPath();
    }

    void restoreOrSave() throws IOException {
        if (isRewritten()) {
            Files.copy(copy, archive, REPLACE_EXISTING);
        } else {
            Files.createDirectories(copy.getParent());
            Files.deleteIfExists(digestOfRewritten);
            Files.copy(archive, copy, REPLACE_EXISTING);
        }
    }

    void recordRewrite() throws IOException {
        Files.write(digestOfRewritten, Digests.sha256(archive));
    }

    private boolean isRewritten() throws IOException {
        return Files.exists(copy)
                && Files.exists(digestOfRewritten)
                && Arrays.equals(Files.readAllBytes(digestOfRewritten), Digests.sha256(archive));
    }
}
