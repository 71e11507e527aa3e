package dev.slotwise.launcher;

import java.io.File;

/** The files that a lint leaves. All are written, so that no CI system needs a setting. */
public enum Report {
    TEXT("human", "slotwise.txt"),
    JSON("json", "slotwise.json"),
    SARIF("sarif", "slotwise.sarif"),
    GITHUB("github", "github.txt"),
    GITLAB("gitlab", "gitlab.json");

    final String format;
    private final String fileName;

    Report(String format, String fileName) {
        this.format = format;
        this.fileName = fileName;
    }

    public File in(File folder) {
        return new File(folder, fileName);
    }
}
