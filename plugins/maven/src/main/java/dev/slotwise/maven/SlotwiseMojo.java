package dev.slotwise.maven;

import dev.slotwise.launcher.Binaries;
import dev.slotwise.launcher.Binary;
import dev.slotwise.launcher.Commands;
import dev.slotwise.launcher.SettingsFiles;
import dev.slotwise.launcher.SlotwiseException;
import java.io.File;
import java.util.Optional;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.plugin.AbstractMojo;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.plugin.descriptor.PluginDescriptor;
import org.apache.maven.plugins.annotations.Component;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.project.MavenProject;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.resolution.ArtifactRequest;
import org.eclipse.aether.resolution.ArtifactResolutionException;

/** The settings of every goal. What to report and how to rewrite is set in slotwise.toml. */
abstract class SlotwiseMojo extends AbstractMojo {
    /** Whether to do nothing. */
    @Parameter(property = "slotwise.skip", defaultValue = "false")
    private boolean skip;

    /** The configuration, if not the nearest slotwise.toml. */
    @Parameter(property = "slotwise.config")
    private File config;

    /** Whether to follow calls into libraries as well as into other modules. */
    @Parameter(property = "slotwise.readLibraries", defaultValue = "true")
    private boolean readLibraries;

    /** A binary to run instead of the one from the plugin repositories. */
    @Parameter(property = "slotwise.executable")
    private File executable;

    @Parameter(defaultValue = "${project}", readonly = true, required = true)
    private MavenProject project;

    @Parameter(defaultValue = "${session}", readonly = true, required = true)
    private MavenSession session;

    @Parameter(defaultValue = "${plugin}", readonly = true, required = true)
    private PluginDescriptor plugin;

    @Component
    private RepositorySystem repositories;

    abstract void run(ProjectFiles module) throws MojoFailureException;

    @Override
    public final void execute() throws MojoExecutionException, MojoFailureException {
        if (skip) {
            getLog().info("slotwise is skipped.");
            return;
        }
        try {
            run(new ProjectFiles(project));
        } catch (SlotwiseException failure) {
            throw new MojoExecutionException(failure.getMessage(), failure);
        }
    }

    final Commands commands(ProjectFiles module) {
        Binary binary = new Binary(executable != null ? executable : releasedBinary(), module.scratchFolder());
        Iterable<File> classpath = readLibraries ? module.classpath() : module.classpathAmong(session.getAllProjects());
        return new Commands(binary, module.rootFolder(), config(module), classpath);
    }

    final Optional<File> config(ProjectFiles module) {
        return config != null ? Optional.of(config) : SettingsFiles.nearestConfig(module.folder(), module.rootFolder());
    }

    /** From where the plugin came, so that a mirror or a plugin repository serves both. */
    private File releasedBinary() {
        Artifact binary = new DefaultArtifact(
                plugin.getGroupId(),
                Binaries.ARTIFACT_ID,
                Binaries.hostClassifier(),
                Binaries.EXTENSION,
                plugin.getVersion());
        ArtifactRequest request = new ArtifactRequest(binary, project.getRemotePluginRepositories(), null);
        try {
            return repositories.resolveArtifact(session.getRepositorySession(), request).getArtifact().getFile();
        } catch (ArtifactResolutionException cause) {
            throw new SlotwiseException(
                    "Cannot get the slotwise binary. Add it to your mirror, or name one in `executable`", cause);
        }
    }
}
