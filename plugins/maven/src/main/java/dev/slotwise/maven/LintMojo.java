package dev.slotwise.maven;

import static java.util.Collections.singleton;

import dev.slotwise.launcher.Outcome;
import dev.slotwise.launcher.Report;
import java.io.File;
import java.util.Optional;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.plugins.annotations.ResolutionScope;

/** Prints the findings, writes the reports, and fails on a finding that the baseline lacks. */
@Mojo(
        name = "lint",
        defaultPhase = LifecyclePhase.VERIFY,
        requiresDependencyResolution = ResolutionScope.COMPILE_PLUS_RUNTIME,
        threadSafe = true)
public final class LintMojo extends AnalysisMojo {
    /** The least severity that fails the build: note, warning, error or never. */
    @Parameter(property = "slotwise.failOn")
    private String failOn;

    @Override
    void analyse(ProjectFiles module, File baseline) throws MojoFailureException {
        File reports = new File(module.buildFolder(), "reports/slotwise");
        Optional<String> severity = Optional.ofNullable(failOn);
        Outcome outcome =
                commands(module).lint(singleton(module.classes()), module.sourceRoots(), baseline, severity, reports);
        if (outcome.failedOnFindings()) {
            outcome.printTo(getLog()::error);
            throw new MojoFailureException("slotwise has findings; see " + Report.TEXT.in(reports)
                    + ". Fix them, or accept them with `mvn compile slotwise:baseline`.");
        }
        outcome.printTo(getLog()::info);
    }
}
