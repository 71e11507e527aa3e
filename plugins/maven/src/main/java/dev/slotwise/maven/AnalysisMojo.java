package dev.slotwise.maven;

import dev.slotwise.launcher.SettingsFiles;
import java.io.File;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.plugins.annotations.Parameter;

/** A goal that analyses a module's classes. */
abstract class AnalysisMojo extends SlotwiseMojo {
    /** The baseline, if not the configuration's or slotwise-baseline.json beside the outermost parent POM. */
    @Parameter(property = "slotwise.baseline")
    private File baseline;

    abstract void analyse(ProjectFiles module, File baselineInUse) throws MojoFailureException;

    @Override
    final void run(ProjectFiles module) throws MojoFailureException {
        if (module.classes().exists()) {
            analyse(module, baseline != null ? baseline : SettingsFiles.baseline(config(module), module.rootFolder()));
        } else if (module.hasSources()) {
            // Passing would look like a clean result.
            throw new MojoFailureException("There are no classes in " + module.classes()
                    + ". Compile first, as in `mvn compile slotwise:lint`.");
        } else {
            getLog().info("No classes.");
        }
    }
}
