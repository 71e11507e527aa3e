package dev.slotwise.gradle;

import org.gradle.api.Plugin;
import org.gradle.api.Project;

/** Does nothing in a project without the {@code java} plugin, so it can be applied to all projects. */
public final class SlotwisePlugin implements Plugin<Project> {
    static final String LINT_TASK = "slotwiseLint";
    static final String BASELINE_TASK = "slotwiseBaseline";

    /** For Gradle. */
    public SlotwisePlugin() {}

    @Override
    public void apply(Project project) {
        SlotwiseExtension settings = project.getExtensions().create("slotwise", SlotwiseExtension.class);
        settings.getRewrite().convention(false);
        settings.getReadLibraries().convention(true);
        // A value and not a convention, which `add` would discard.
        settings.getArchiveTasks().addAll("jar", "war", "bootJar", "bootWar", "shadowJar");
        project.getPluginManager().withPlugin("java", java -> new JavaProjectSetup(project, settings).apply());
    }
}
