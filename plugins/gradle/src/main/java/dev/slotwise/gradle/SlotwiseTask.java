package dev.slotwise.gradle;

import java.io.File;
import org.gradle.api.DefaultTask;
import org.gradle.api.file.ConfigurableFileCollection;
import org.gradle.api.file.RegularFileProperty;
import org.gradle.api.tasks.IgnoreEmptyDirectories;
import org.gradle.api.tasks.InputFiles;
import org.gradle.api.tasks.Internal;
import org.gradle.api.tasks.Nested;
import org.gradle.api.tasks.PathSensitive;
import org.gradle.api.tasks.PathSensitivity;
import org.gradle.api.tasks.SkipWhenEmpty;
import org.gradle.work.DisableCachingByDefault;

/** A task that analyses a project's classes. It is skipped if there are none. */
@DisableCachingByDefault(because = "Each subclass decides")
public abstract class SlotwiseTask extends DefaultTask {
    SlotwiseTask() {}

    @InputFiles
    @SkipWhenEmpty
    @IgnoreEmptyDirectories
    @PathSensitive(PathSensitivity.RELATIVE)
    public abstract ConfigurableFileCollection getClasses();

    @Nested
    public abstract CommandInputs getCommandInputs();

    @Internal
    public abstract RegularFileProperty getBaseline();

    File baseline() {
        return getBaseline().isPresent() ? getBaseline().get().getAsFile() : getCommandInputs().defaultBaseline();
    }
}
