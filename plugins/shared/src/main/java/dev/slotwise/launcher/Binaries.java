package dev.slotwise.launcher;

import java.util.Locale;

/** How a Maven repository names the binaries: as it does protoc's. */
public final class Binaries {
    public static final String ARTIFACT_ID = "slotwise";
    public static final String EXTENSION = "exe";

    private Binaries() {}

    public static String hostClassifier() {
        return classifier(System.getProperty("os.name"), System.getProperty("os.arch"));
    }

    static String classifier(String osName, String osArch) {
        String os = osName.toLowerCase(Locale.ROOT);
        boolean isIntel = osArch.equals("amd64") || osArch.equals("x86_64");
        boolean isArm = osArch.equals("aarch64") || osArch.equals("arm64");
        if (isIntel || isArm) {
            String processor = isIntel ? "x86_64" : "aarch_64";
            if (os.startsWith("linux")) {
                return "linux-" + processor;
            }
            if (os.startsWith("mac")) {
                return "osx-" + processor;
            }
            if (os.startsWith("windows")) {
                // Windows on Arm emulates x86-64.
                return "windows-x86_64";
            }
        }
        throw new SlotwiseException("slotwise has no binary for " + osName + " on " + osArch
                + ". Build one from its sources, and name it in the plugin's `executable` setting.");
    }
}
