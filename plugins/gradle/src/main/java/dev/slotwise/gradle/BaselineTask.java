package dev.slotwise.gradle;

import java.io.File;
import org.gradle.api.tasks.LocalState;
import org.gradle.api.tasks.TaskAction;
import org.gradle.api.tasks.UntrackedTask;

/** Accepts the project's current findings. */
@UntrackedTask(because = "The baseline is a source file, which other projects write to as well")
public abstract class BaselineTask extends SlotwiseTask {
    /** For Gradle, which makes a subclass. */
    public BaselineTask() {}

    /**
     * Tells Gradle to look at the file again. As an output, it would make each project's lint depend
     * on every project's baseline task.
     */
    @LocalState
    public File getBaselineInUse() {
        return baseline();
    }

    @TaskAction
    public void write() {
        getCommandInputs().commandsFor(this).writeBaseline(getClasses(), baseline()).printTo(getLogger()::lifecycle);
    }
}
