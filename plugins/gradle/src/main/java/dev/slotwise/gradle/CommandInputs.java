package dev.slotwise.gradle;

import dev.slotwise.launcher.Binary;
import dev.slotwise.launcher.Commands;
import dev.slotwise.launcher.SettingsFiles;
import java.io.File;
import java.util.Collections;
import java.util.Optional;
import java.util.Set;
import org.gradle.api.Task;
import org.gradle.api.file.ConfigurableFileCollection;
import org.gradle.api.file.DirectoryProperty;
import org.gradle.api.file.RegularFileProperty;
import org.gradle.api.tasks.Classpath;
import org.gradle.api.tasks.InputFile;
import org.gradle.api.tasks.InputFiles;
import org.gradle.api.tasks.Internal;
import org.gradle.api.tasks.PathSensitive;
import org.gradle.api.tasks.PathSensitivity;

/** What every command depends on, beside the classes that it works on. */
public abstract class CommandInputs {
    /** For Gradle, which makes a subclass. */
    public CommandInputs() {}

    @InputFiles
    @PathSensitive(PathSensitivity.NONE)
    public abstract ConfigurableFileCollection getExecutable();

    @Classpath
    public abstract ConfigurableFileCollection getClasspath();

    @Internal
    public abstract RegularFileProperty getConfig();

    @Internal
    public abstract DirectoryProperty getProjectFolder();

    @Internal
    public abstract DirectoryProperty getRootFolder();

    /** A getter is called on every run, so a new file is seen in spite of the configuration cache. */
    @InputFile
    @org.gradle.api.tasks.Optional
    @PathSensitive(PathSensitivity.NONE)
    public File getConfigInUse() {
        return config().orElse(null);
    }

    /** For a task whose inputs are added at run time, and so are fixed by the configuration cache. */
    Set<File> possibleConfigs() {
        return getConfig().isPresent()
                ? Collections.singleton(getConfig().get().getAsFile())
                : SettingsFiles.possibleConfigs(getProjectFolder().get().getAsFile(), rootFolder());
    }

    File defaultBaseline() {
        return SettingsFiles.baseline(config(), rootFolder());
    }

    Commands commandsFor(Task task) {
        Binary binary = new Binary(getExecutable().getSingleFile(), new File(task.getTemporaryDir(), "slotwise"));
        return new Commands(binary, rootFolder(), config(), getClasspath());
    }

    private Optional<File> config() {
        return getConfig().isPresent()
                ? Optional.of(getConfig().get().getAsFile())
                : SettingsFiles.nearestConfig(getProjectFolder().get().getAsFile(), rootFolder());
    }

    private File rootFolder() {
        return getRootFolder().get().getAsFile();
    }
}
