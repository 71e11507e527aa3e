package dev.slotwise.gradle;

import org.gradle.api.file.RegularFileProperty;
import org.gradle.api.provider.Property;
import org.gradle.api.provider.SetProperty;

/** The {@code slotwise} block. What to report and how to rewrite is set in {@code slotwise.toml}. */
public interface SlotwiseExtension {
    /** Whether to rewrite the archives. False by default. */
    Property<Boolean> getRewrite();

    /** The names of the {@code Jar} tasks whose archives are rewritten. */
    SetProperty<String> getArchiveTasks();

    /** The least severity that fails the build: note, warning, error or never. */
    Property<String> getFailOn();

    /** The configuration, if not the nearest {@code slotwise.toml}. */
    RegularFileProperty getConfig();

    /** The baseline, if not the configuration's or the root project's {@code slotwise-baseline.json}. */
    RegularFileProperty getBaseline();

    /** Whether to follow calls into libraries as well as into other projects. True by default. */
    Property<Boolean> getReadLibraries();

    /** A binary to run instead of the one from the project's repositories. */
    RegularFileProperty getExecutable();
}
