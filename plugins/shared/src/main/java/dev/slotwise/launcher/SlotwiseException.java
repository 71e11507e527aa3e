package dev.slotwise.launcher;

/** The job could not be done. The message is written for the user of the build. */
public final class SlotwiseException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public SlotwiseException(String message) {
        super(message);
    }

    public SlotwiseException(String message, Throwable cause) {
        super(message + ": " + cause, cause);
    }
}
