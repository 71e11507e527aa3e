package dev.slotwise.gradle;

import org.gradle.api.tasks.TaskAction;
import org.gradle.api.tasks.UntrackedTask;

/** Accepts the project's current findings. */
@UntrackedTask(because = "The baseline is a source file, which other projects write to as well")
public abstract class BaselineTask extends SlotwiseTask {
    /** For Gradle, which makes a subclass. */
    public BaselineTask() {}

    @TaskAction
    public void write() {
        getCommandInputs().commandsFor(this).writeBaseline(getClasses(), baseline()).printTo(getLogger()::lifecycle);
    }
}
