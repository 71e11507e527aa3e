package dev.slotwise.gradle;

import dev.slotwise.launcher.Binaries;
import dev.slotwise.launcher.SlotwiseException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Properties;
import org.gradle.api.Project;
import org.gradle.api.artifacts.Configuration;
import org.gradle.api.artifacts.dsl.DependencyHandler;

/** The binary of the plugin's own version for this machine, from the project's repositories. */
final class BinaryDependency {
    private BinaryDependency() {}

    /** Detached, so that it stays out of lock files and of tasks that resolve every configuration. */
    static Configuration of(Project project) {
        DependencyHandler dependencies = project.getDependencies();
        Configuration binary = project.getConfigurations().detachedConfiguration();
        // Lazily, so that a machine without a binary can still compile.
        binary.defaultDependencies(defaults -> defaults.add(dependencies.create(notation())));
        return binary;
    }

    private static String notation() {
        Properties plugin = new Properties();
        try (InputStream resource = BinaryDependency.class.getResourceAsStream("coordinates.properties")) {
            plugin.load(resource);
        } catch (IOException cause) {
            throw new SlotwiseException("Cannot read the slotwise plugin's jar", cause);
        }
        return String.format(
                "%s:%s:%s:%s@%s",
                plugin.getProperty("group"),
                Binaries.ARTIFACT_ID,
                plugin.getProperty("version"),
                Binaries.hostClassifier(),
                Binaries.EXTENSION);
    }
}
