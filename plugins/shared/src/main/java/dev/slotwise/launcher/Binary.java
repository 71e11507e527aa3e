package dev.slotwise.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Runs the executable as a process. */
public final class Binary {
    private static final int CLEAN = 0;
    private static final int FINDINGS = 1;

    private final File executable;
    private final Path scratchFolder;

    /** No two runs may use the same {@code scratchFolder} at once. */
    public Binary(File executable, File scratchFolder) {
        this.executable = executable.getAbsoluteFile();
        this.scratchFolder = scratchFolder.toPath().toAbsolutePath();
    }

    Outcome run(File workingFolder, String command, List<String> arguments) {
        if (!executable.isFile()) {
            throw new SlotwiseException(
                    "There is no file " + executable + ". Correct the slotwise plugin's `executable` setting.");
        }
        Path argumentFile = scratchFolder.resolve("arguments.txt");
        Path outputFile = scratchFolder.resolve("output.txt");
        try {
            Files.createDirectories(scratchFolder);
            ArgumentFile.write(argumentFile, arguments);
            // Into a file, since a thread that reads a pipe cannot be interrupted.
            int status = waitFor(new ProcessBuilder(runnableFile().getPath(), command, "@" + argumentFile)
                    .directory(workingFolder)
                    .redirectErrorStream(true)
                    .redirectOutput(outputFile.toFile())
                    .start());
            String output = new String(Files.readAllBytes(outputFile), UTF_8).trim();
            if (status != CLEAN && status != FINDINGS) {
                throw new SlotwiseException("slotwise " + command + " exited with " + status + ":\n" + output);
            }
            return new Outcome(status == FINDINGS, output);
        } catch (IOException cause) {
            throw new SlotwiseException("Cannot run " + executable, cause);
        }
    }

    /** A repository keeps no permissions, and a cache may be read-only or mounted noexec. */
    private File runnableFile() throws IOException {
        if (executable.canExecute() || executable.setExecutable(true) && executable.canExecute()) {
            return executable;
        }
        File copy = Files.copy(executable.toPath(), scratchFolder.resolve("slotwise.exe"), REPLACE_EXISTING).toFile();
        if (!copy.setExecutable(true)) {
            throw new IOException("neither it nor its copy " + copy + " can be made executable");
        }
        return copy;
    }

    private static int waitFor(Process process) {
        try {
            return process.waitFor();
        } catch (InterruptedException cancelled) {
            process.destroy();
            Thread.currentThread().interrupt();
            throw new SlotwiseException("slotwise was stopped", cancelled);
        }
    }
}
