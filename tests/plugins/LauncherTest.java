package dev.slotwise.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The shared code, with inputs that the sample builds do not give it. Arguments: the binary and the demo's jar. */
final class LauncherTest {
    public static void main(String[] args) throws IOException {
        namesEachPlatform();
        findsTheBaselineThatTheConfigurationNames();
        passesAnyFileName(new File(args[0]), Path.of(args[1]));
    }

    static void namesEachPlatform() {
        expect("linux-x86_64", Binaries.classifier("Linux", "amd64"));
        expect("linux-aarch_64", Binaries.classifier("Linux", "aarch64"));
        expect("osx-x86_64", Binaries.classifier("Mac OS X", "x86_64"));
        expect("osx-aarch_64", Binaries.classifier("Mac OS X", "aarch64"));
        expect("windows-x86_64", Binaries.classifier("Windows 11", "amd64"));
        expect("windows-x86_64", Binaries.classifier("Windows 11", "aarch64"));
        refuses("no binary for FreeBSD on amd64", () -> Binaries.classifier("FreeBSD", "amd64"));
        refuses("no binary for Linux on s390x", () -> Binaries.classifier("Linux", "s390x"));
    }

    static void findsTheBaselineThatTheConfigurationNames() throws IOException {
        expect("config/a.json", baselineOf("baseline = \"a.json\" # old findings\n"));
        expect("config/a.json", baselineOf("\uFEFFbaseline='a.json'\r\n"));
        expect("b.json", baselineOf("xss = \"1m\"\r\n  baseline = \"../b.json\"\r\n"));
        expect("root/slotwise-baseline.json", baselineOf("# baseline = \"a.json\"\n"));
    }

    static String baselineOf(String text) throws IOException {
        Path config = Files.createDirectories(Path.of("config")).resolve("slotwise.toml");
        Files.writeString(config, text, UTF_8);
        return SettingsFiles.baseline(Optional.of(config.toFile()), new File("root")).getPath();
    }

    static void passesAnyFileName(File executable, Path demo) throws IOException {
        Binary binary = new Binary(executable, new File("scratch"));
        Commands commands = new Commands(binary, new File(""), Optional.empty(), List.of());
        File none = new File("none");
        for (String name : List.of("a \"b\" 'c' #d", "C\\new\\table", "two\nlines", "-dash", "@at")) {
            List<File> jar = List.of(Files.copy(demo, Path.of(name + ".jar")).toFile());
            expect(true, commands.lint(jar, List.of(), none, Optional.empty(), new File(name)).failedOnFindings());
        }
        List<File> jar = List.of(demo.toFile());
        refuses("exited with 2", () -> commands.lint(jar, List.of(), none, Optional.of("often"), none));
    }

    static void expect(Object expected, Object actual) {
        if (!expected.equals(actual)) {
            throw new AssertionError("Expected " + expected + ", got " + actual);
        }
    }

    static void refuses(String words, Runnable action) {
        try {
            action.run();
        } catch (SlotwiseException refusal) {
            if (refusal.getMessage().contains(words)) {
                return;
            }
            throw refusal;
        }
        throw new AssertionError("Expected a refusal with: " + words);
    }
}
