package dev.slotwise.launcher;

import java.util.function.Consumer;

/** What a run printed, kept whole so that modules built in parallel do not mix their lines. */
public final class Outcome {
    private final boolean failedOnFindings;
    private final String output;

    Outcome(boolean failedOnFindings, String output) {
        this.failedOnFindings = failedOnFindings;
        this.output = output;
    }

    /** Whether some finding is as severe as {@code fail-on}. */
    public boolean failedOnFindings() {
        return failedOnFindings;
    }

    public void printTo(Consumer<String> log) {
        if (!output.isEmpty()) {
            log.accept(output);
        }
    }
}
