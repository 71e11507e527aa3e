package dev.slotwise.launcher;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** The three command lines that a build runs for a module. */
public final class Commands {
    private final Binary binary;
    private final File rootFolder;
    private final Optional<File> config;
    private final Iterable<File> classpath;

    public Commands(Binary binary, File rootFolder, Optional<File> config, Iterable<File> classpath) {
        this.binary = binary;
        this.rootFolder = rootFolder.getAbsoluteFile();
        this.config = config;
        this.classpath = classpath;
    }

    public Outcome lint(
            Iterable<File> classes, Iterable<File> sourceRoots, File baseline, Optional<String> failOn, File reports) {
        List<String> arguments = argumentsFor(classes);
        sourceRoots.forEach(root -> arguments.add("--source-root=" + path(root)));
        if (baseline.exists()) {
            arguments.add("--baseline=" + path(baseline));
        }
        failOn.ifPresent(severity -> arguments.add("--fail-on=" + severity));
        for (Report report : Report.values()) {
            arguments.add("--report=" + report.format + "=" + path(report.in(reports)));
        }
        return binary.run(rootFolder, "lint", arguments);
    }

    /** Renews the entries of these classes, and keeps those of other modules. */
    public Outcome writeBaseline(Iterable<File> classes, File baseline) {
        List<String> arguments = argumentsFor(classes);
        arguments.add("--write-baseline=" + path(baseline));
        return binary.run(rootFolder, "lint", arguments);
    }

    public Outcome rewriteInPlace(File archive) {
        List<String> arguments = argumentsFor(Arrays.asList(archive));
        arguments.add("--in-place");
        return binary.run(rootFolder, "rewrite", arguments);
    }

    private List<String> argumentsFor(Iterable<File> inputs) {
        List<String> arguments = new ArrayList<>(Arrays.asList("--color=never", "--allow-empty"));
        inputs.forEach(input -> arguments.add(withoutLeadingDash(path(input))));
        config.ifPresent(file -> arguments.add("--config=" + path(file)));
        classpath.forEach(entry -> arguments.add("--classpath=" + path(entry)));
        return arguments;
    }

    /** Relative within the build, so that a cached report is right in another checkout. */
    private String path(File file) {
        Path root = rootFolder.toPath();
        Path absolute = file.toPath().toAbsolutePath();
        return (absolute.startsWith(root) && !absolute.equals(root) ? root.relativize(absolute) : absolute).toString();
    }

    private static String withoutLeadingDash(String path) {
        return path.startsWith("-") ? "." + File.separator + path : path;
    }
}
