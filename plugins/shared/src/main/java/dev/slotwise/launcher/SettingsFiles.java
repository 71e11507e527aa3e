package dev.slotwise.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds a module's configuration and baseline. The binary could do so itself, but Gradle has to
 * watch both files, and {@code --write-baseline} has to be told which to write.
 */
public final class SettingsFiles {
    private static final String CONFIG_NAME = "slotwise.toml";
    private static final String DEFAULT_BASELINE_NAME = "slotwise-baseline.json";
    private static final Pattern BASELINE_KEY = Pattern.compile(
            "^[\\uFEFF \\t]*[\"']?baseline[\"']?[ \\t]*=[ \\t]*(?:\"(?<basic>[^\"]+)\"|'(?<literal>[^']+)')",
            Pattern.MULTILINE);

    private SettingsFiles() {}

    /** Where a {@code slotwise.toml} counts: from the module upwards, then from the build's root. */
    public static Set<File> possibleConfigs(File moduleFolder, File rootFolder) {
        Set<File> configs = new LinkedHashSet<>();
        for (File start : new File[] {moduleFolder, rootFolder}) {
            for (File folder = start.getAbsoluteFile(); folder != null; folder = folder.getParentFile()) {
                configs.add(new File(folder, CONFIG_NAME));
            }
        }
        return configs;
    }

    public static Optional<File> nearestConfig(File moduleFolder, File rootFolder) {
        return possibleConfigs(moduleFolder, rootFolder).stream().filter(File::isFile).findFirst();
    }

    /** The file that the configuration names, or else one for the whole build. It need not exist. */
    public static File baseline(Optional<File> config, File rootFolder) {
        return config.flatMap(SettingsFiles::baselineNamedIn).orElse(new File(rootFolder, DEFAULT_BASELINE_NAME));
    }

    private static Optional<File> baselineNamedIn(File config) {
        Matcher key = BASELINE_KEY.matcher(read(config));
        if (!key.find()) {
            return Optional.empty();
        }
        String path = key.group("basic") != null ? key.group("basic").replace("\\\\", "\\") : key.group("literal");
        return Optional.of(config.toPath().resolveSibling(path).normalize().toFile());
    }

    private static String read(File config) {
        try {
            return new String(Files.readAllBytes(config.toPath()), UTF_8);
        } catch (IOException cause) {
            throw new SlotwiseException("Cannot read the slotwise configuration " + config, cause);
        }
    }
}
