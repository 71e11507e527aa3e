plugins {
    java
    id("@group@")
}

slotwise {
    rewrite = providers.gradleProperty("rewrite").isPresent
}

dependencies {
    implementation(project(":core"))
    implementation(files("@kotlin@/lib/kotlin-stdlib.jar"))
}

// Kotlin's own plugin is only in online repositories. Like it, this adds to the main source set.
val classesFolder = layout.buildDirectory.dir("classes/kotlin/main")
val compileKotlin = tasks.register<JavaExec>("compileKotlin") {
    val libraries: FileCollection = configurations.compileClasspath.get()
    inputs.files(libraries, "src/main/kotlin")
    outputs.dir(classesFolder)
    classpath("@kotlin@/lib/kotlin-compiler.jar")
    mainClass = "org.jetbrains.kotlin.cli.jvm.K2JVMCompiler"
    jvmArgs("-XX:TieredStopAtLevel=1")
    args("-no-stdlib", "-d", classesFolder.get(), "src/main/kotlin")
    argumentProviders.add(CommandLineArgumentProvider { listOf("-cp", libraries.asPath) })
}
(sourceSets.main.get().output.classesDirs as ConfigurableFileCollection).from(files(classesFolder).builtBy(compileKotlin))
