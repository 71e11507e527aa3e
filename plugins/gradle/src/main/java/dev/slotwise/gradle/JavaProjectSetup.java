package dev.slotwise.gradle;

import java.util.Collections;
import java.util.concurrent.Callable;
import org.gradle.api.Project;
import org.gradle.api.artifacts.component.ProjectComponentIdentifier;
import org.gradle.api.file.FileCollection;
import org.gradle.api.provider.Provider;
import org.gradle.api.tasks.SourceSet;
import org.gradle.api.tasks.SourceSetContainer;
import org.gradle.api.tasks.TaskContainer;
import org.gradle.api.tasks.TaskProvider;
import org.gradle.jvm.tasks.Jar;
import org.gradle.language.base.plugins.LifecycleBasePlugin;

/** Connects the tasks to the main source set and to the settings, all lazily. */
final class JavaProjectSetup {
    private final Project project;
    private final SlotwiseExtension settings;
    private final SourceSet main;
    private final FileCollection executable;

    JavaProjectSetup(Project project, SlotwiseExtension settings) {
        this.project = project;
        this.settings = settings;
        main = project.getExtensions().getByType(SourceSetContainer.class).getByName(SourceSet.MAIN_SOURCE_SET_NAME);
        FileCollection released = BinaryDependency.of(project);
        executable = lazily(() -> settings.getExecutable().isPresent() ? settings.getExecutable() : released);
    }

    void apply() {
        TaskContainer tasks = project.getTasks();
        TaskProvider<BaselineTask> baseline = tasks.register(SlotwisePlugin.BASELINE_TASK, BaselineTask.class, task -> {
            task.setDescription("Accepts slotwise's current findings, and lists them in the baseline.");
            setUpAnalysis(task);
        });
        TaskProvider<LintTask> lint = tasks.register(SlotwisePlugin.LINT_TASK, LintTask.class, task -> {
            task.setDescription("Finds local variables that keep large objects alive.");
            setUpAnalysis(task);
            task.getSourceRoots().from(main.getAllSource().getSourceDirectories());
            task.getSources().from(main.getAllSource());
            task.getFailOn().set(settings.getFailOn());
            task.getReports().set(project.getLayout().getBuildDirectory().dir("reports/slotwise"));
            task.mustRunAfter(baseline);
        });
        tasks.named(LifecycleBasePlugin.CHECK_TASK_NAME, check -> check.dependsOn(lint));
        tasks.withType(Jar.class).configureEach(this::setUpRewrite);
    }

    private void setUpAnalysis(SlotwiseTask task) {
        task.setGroup(LifecycleBasePlugin.VERIFICATION_GROUP);
        task.getClasses().from(main.getOutput().getClassesDirs());
        task.getBaseline().set(settings.getBaseline());
        // Only the runtime classpath has the `implementation` dependencies of other projects.
        FileCollection runtime = lazily(() -> main.getRuntimeClasspath().minus(main.getOutput()));
        FileCollection runtimeClasspath = classpath(runtime, main.getRuntimeClasspathConfigurationName());
        setUp(task.getCommandInputs(), executable, compileClasspath().plus(runtimeClasspath));
    }

    private void setUpRewrite(Jar task) {
        String name = task.getName();
        Provider<Boolean> isEnabled = settings.getRewrite()
                .zip(settings.getArchiveTasks(), (rewrite, names) -> rewrite && names.contains(name));
        CommandInputs inputs = project.getObjects().newInstance(CommandInputs.class);
        // Not the runtime classpath: a project on it may need this jar to compile, which would be a cycle.
        setUp(inputs, onlyIf(isEnabled, executable), onlyIf(isEnabled, compileClasspath()));
        RewriteAction.addTo(task, isEnabled, inputs);
    }

    private void setUp(CommandInputs inputs, FileCollection binary, FileCollection classpath) {
        inputs.getExecutable().from(binary);
        inputs.getClasspath().from(classpath);
        inputs.getConfig().set(settings.getConfig());
        inputs.getProjectFolder().set(project.getProjectDir());
        inputs.getRootFolder().set(project.getRootDir());
    }

    private FileCollection compileClasspath() {
        return classpath(lazily(main::getCompileClasspath), main.getCompileClasspathConfigurationName());
    }

    private FileCollection classpath(FileCollection whole, String configuration) {
        FileCollection projects = project.getConfigurations()
                .getByName(configuration)
                .getIncoming()
                .artifactView(view -> view.componentFilter(id -> id instanceof ProjectComponentIdentifier))
                .getFiles();
        return lazily(() -> settings.getReadLibraries().get() ? whole : projects);
    }

    /** An archive that is not rewritten must need no download. */
    private FileCollection onlyIf(Provider<Boolean> condition, FileCollection files) {
        return lazily(() -> condition.get() ? files : Collections.emptyList());
    }

    private FileCollection lazily(Callable<Object> files) {
        return project.files(files);
    }
}
