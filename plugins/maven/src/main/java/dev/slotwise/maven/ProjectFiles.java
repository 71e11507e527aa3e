package dev.slotwise.maven;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import java.io.File;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.artifact.ArtifactUtils;
import org.apache.maven.project.MavenProject;

/** Where a module keeps what the commands read and write. */
final class ProjectFiles {
    private final MavenProject project;

    ProjectFiles(MavenProject project) {
        this.project = project;
    }

    File folder() {
        return project.getBasedir();
    }

    /**
     * The folder of the outermost parent POM that contains the module. Unlike the folder in which
     * Maven was started, it is the same for a module that is built alone.
     */
    File rootFolder() {
        File root = folder();
        for (MavenProject parent = project.getParent(); parent != null; parent = parent.getParent()) {
            if (parent.getBasedir() != null && root.toPath().startsWith(parent.getBasedir().toPath())) {
                root = parent.getBasedir();
            }
        }
        return root;
    }

    File buildFolder() {
        return new File(project.getBuild().getDirectory());
    }

    File scratchFolder() {
        return new File(buildFolder(), "slotwise");
    }

    File classes() {
        return new File(project.getBuild().getOutputDirectory());
    }

    boolean isParentOrAggregator() {
        return project.getPackaging().equals("pom");
    }

    List<File> sourceRoots() {
        return project.getCompileSourceRoots().stream().map(File::new).collect(toList());
    }

    boolean hasSources() {
        return !isParentOrAggregator() && sourceRoots().stream().anyMatch(ProjectFiles::holdsJavaSource);
    }

    private static boolean holdsJavaSource(File file) {
        File[] children = file.listFiles();
        return children == null
                ? file.getName().endsWith(".java")
                : Stream.of(children).anyMatch(ProjectFiles::holdsJavaSource);
    }

    /** Empty before the package phase, when Maven lets the folder of classes stand in for it. */
    Optional<File> archive() {
        return Optional.ofNullable(project.getArtifact().getFile()).filter(File::isFile);
    }

    List<File> classpath() {
        return dependencies().map(Artifact::getFile).collect(toList());
    }

    List<File> classpathAmong(List<MavenProject> modules) {
        Set<String> keys =
                modules.stream().map(MavenProject::getArtifact).map(ArtifactUtils::versionlessKey).collect(toSet());
        return dependencies()
                .filter(dependency -> keys.contains(ArtifactUtils.versionlessKey(dependency)))
                .map(Artifact::getFile)
                .collect(toList());
    }

    private Stream<Artifact> dependencies() {
        return project.getArtifacts().stream().filter(artifact -> artifact.getArtifactHandler().isAddedToClasspath());
    }
}
