package dev.slotwise.gradle;

import java.io.File;
import java.util.Collections;
import java.util.Set;
import java.util.concurrent.Callable;
import org.gradle.api.Action;
import org.gradle.api.Task;
import org.gradle.api.provider.Provider;
import org.gradle.api.tasks.ClasspathNormalizer;
import org.gradle.api.tasks.PathSensitivity;
import org.gradle.jvm.tasks.Jar;

/**
 * Rewrites an archive as a step of the task that makes it. So there is no second archive: whatever
 * signs, publishes or depends on the task gets the rewritten one, and a change of settings makes
 * the task start again from the classes.
 */
final class RewriteAction implements Action<Task> {
    private final Provider<Boolean> isEnabled;
    private final CommandInputs inputs;

    private RewriteAction(Provider<Boolean> isEnabled, CommandInputs inputs) {
        this.isEnabled = isEnabled;
        this.inputs = inputs;
    }

    /** Added before the settings are known, so that it precedes a {@code doLast} that signs. */
    static void addTo(Jar task, Provider<Boolean> isEnabled, CommandInputs inputs) {
        Callable<Set<File>> configs = () -> isEnabled.get() ? inputs.possibleConfigs() : Collections.emptySet();
        task.getInputs().property("slotwise.rewrite", isEnabled);
        task.getInputs()
                .files(inputs.getExecutable())
                .withPropertyName("slotwise.executable")
                .withPathSensitivity(PathSensitivity.NONE);
        task.getInputs()
                .files(inputs.getClasspath())
                .withPropertyName("slotwise.classpath")
                .withNormalizer(ClasspathNormalizer.class);
        task.getInputs()
                .files(configs)
                .withPropertyName("slotwise.config")
                .withPathSensitivity(PathSensitivity.NONE);
        task.doLast("Rewrite with slotwise", new RewriteAction(isEnabled, inputs));
    }

    @Override
    public void execute(Task task) {
        if (isEnabled.get()) {
            File archive = ((Jar) task).getArchiveFile().get().getAsFile();
            inputs.commandsFor(task).rewriteInPlace(archive).printTo(task.getLogger()::info);
        }
    }
}
