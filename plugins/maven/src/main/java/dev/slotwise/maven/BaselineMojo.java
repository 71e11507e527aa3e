package dev.slotwise.maven;

import static java.util.Collections.singleton;

import java.io.File;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.ResolutionScope;

/** Accepts the module's current findings. */
@Mojo(name = "baseline", requiresDependencyResolution = ResolutionScope.COMPILE_PLUS_RUNTIME, threadSafe = true)
public final class BaselineMojo extends AnalysisMojo {
    @Override
    void analyse(ProjectFiles module, File baseline) {
        commands(module).writeBaseline(singleton(module.classes()), baseline).printTo(getLog()::info);
    }
}
