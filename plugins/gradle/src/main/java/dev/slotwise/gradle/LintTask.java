package dev.slotwise.gradle;

import dev.slotwise.launcher.Digests;
import dev.slotwise.launcher.Outcome;
import dev.slotwise.launcher.Report;
import java.io.File;
import java.io.IOException;
import java.util.Base64;
import java.util.Optional;
import org.gradle.api.file.ConfigurableFileCollection;
import org.gradle.api.file.DirectoryProperty;
import org.gradle.api.provider.Property;
import org.gradle.api.tasks.CacheableTask;
import org.gradle.api.tasks.IgnoreEmptyDirectories;
import org.gradle.api.tasks.Input;
import org.gradle.api.tasks.InputFiles;
import org.gradle.api.tasks.Internal;
import org.gradle.api.tasks.OutputDirectory;
import org.gradle.api.tasks.PathSensitive;
import org.gradle.api.tasks.PathSensitivity;
import org.gradle.api.tasks.TaskAction;
import org.gradle.api.tasks.VerificationException;

/** Prints the findings, writes the reports, and fails on a finding that the baseline lacks. */
@CacheableTask
public abstract class LintTask extends SlotwiseTask {
    /** For Gradle, which makes a subclass. */
    public LintTask() {}

    /** Tracked through {@link #getSources}, as a root may be the whole project, outputs and all. */
    @Internal
    public abstract ConfigurableFileCollection getSourceRoots();

    /** The reports quote these. */
    @InputFiles
    @IgnoreEmptyDirectories
    @PathSensitive(PathSensitivity.RELATIVE)
    public abstract ConfigurableFileCollection getSources();

    /** The reports hold paths from the root, so two projects with equal classes cannot share them. */
    @Input
    public String getTaskPath() {
        return getPath();
    }

    /**
     * Not an input file. Gradle would remember its hash while a baseline task changes it; and if those
     * tasks declared it as their output, each lint would have to follow those of all projects.
     */
    @Input
    public String getBaselineDigest() throws IOException {
        File baseline = baseline();
        return baseline.isFile() ? Base64.getEncoder().encodeToString(Digests.sha256(baseline.toPath())) : "";
    }

    @Input
    @org.gradle.api.tasks.Optional
    public abstract Property<String> getFailOn();

    @OutputDirectory
    public abstract DirectoryProperty getReports();

    @TaskAction
    public void lint() {
        File reports = getReports().get().getAsFile();
        Optional<String> failOn = Optional.ofNullable(getFailOn().getOrNull());
        Outcome outcome =
                getCommandInputs().commandsFor(this).lint(getClasses(), getSourceRoots(), baseline(), failOn, reports);
        if (outcome.failedOnFindings()) {
            outcome.printTo(getLogger()::error);
            throw new VerificationException("slotwise has findings; see " + Report.TEXT.in(reports)
                    + ". Fix them, or accept them with the task " + SlotwisePlugin.BASELINE_TASK + ".");
        }
        outcome.printTo(getLogger()::lifecycle);
    }
}
