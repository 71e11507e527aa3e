package dev.slotwise.maven;

import dev.slotwise.launcher.SlotwiseException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.ResolutionScope;

/** Rewrites the module's jar or war in place. */
@Mojo(
        name = "rewrite",
        defaultPhase = LifecyclePhase.PACKAGE,
        requiresDependencyResolution = ResolutionScope.COMPILE_PLUS_RUNTIME,
        threadSafe = true)
public final class RewriteMojo extends SlotwiseMojo {
    @Override
    void run(ProjectFiles module) throws MojoFailureException {
        if (module.isParentOrAggregator() || !module.archive().isPresent() && !module.hasSources()) {
            getLog().info("No archive.");
            return;
        }
        File archive = module.archive()
                .orElseThrow(() -> new MojoFailureException(
                        "There is no archive to rewrite. Package first, as in `mvn package slotwise:rewrite`."));
        try {
            forceNextPackaging(module);
            OriginalArchive original = new OriginalArchive(archive, module.scratchFolder());
            original.restoreOrSave();
            commands(module).rewriteInPlace(archive).printTo(getLog()::info);
            original.recordRewrite();
        } catch (IOException cause) {
            throw new SlotwiseException("Cannot rewrite " + archive, cause);
        }
    }

    /**
     * Maven keeps an archive that is newer than its contents, so the next build would get this one,
     * rewritten and perhaps signed, even with the goal turned off. It writes this file anew if it is
     * missing, and then packages again.
     */
    private static void forceNextPackaging(ProjectFiles module) throws IOException {
        Files.deleteIfExists(new File(module.buildFolder(), "maven-archiver/pom.properties").toPath());
    }
}
