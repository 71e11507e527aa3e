package dev.slotwise.maven;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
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
        Files.write(digestOfRewritten, digest());
    }

    private boolean isRewritten() throws IOException {
        return Files.exists(copy)
                && Files.exists(digestOfRewritten)
                && Arrays.equals(Files.readAllBytes(digestOfRewritten), digest());
    }

    private byte[] digest() throws IOException {
        try (InputStream bytes = Files.newInputStream(archive)) {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            byte[] buffer = new byte[1 << 16];
            for (int length = bytes.read(buffer); length >= 0; length = bytes.read(buffer)) {
                digest.update(buffer, 0, length);
            }
            return digest.digest();
        } catch (NoSuchAlgorithmException impossible) {
            throw new AssertionError("Every JVM has SHA-256", impossible);
        }
    }
}
