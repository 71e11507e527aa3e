# The Gradle plugin beyond adoption.sh.

gradle_kotlin() {
  adopt_with_gradle kotlin-dsl
  local classpath=batch/build/libs/batch.jar:core/build/libs/core.jar:$kotlin/lib/kotlin-stdlib.jar
  is_original batch "$classpath"
  holds slotwise-baseline.json shop.batch.Main
  rm slotwise-baseline.json
  fails gradle :batch:check
  printed 'val orders = ByteArray'
  passes gradle slotwiseBaseline build -Prewrite -Dorg.gradle.unsafe.isolated-projects=true
  is_rewritten batch "$classpath"
}

gradle_oldest() {
  gradle_program=$inputs/old-gradle/bin/gradle JAVA_HOME=$inputs/jdk8 adopt_with_gradle groovy-dsl
}

gradle_on_java_25() { JAVA_HOME=$inputs/jdk25/lib/jvm adopt_with_gradle groovy-dsl; }

# Each change comes after a run that passed, and with the configuration cache in use.
gradle_lint_inputs() {
  sample groovy-dsl
  passes gradle slotwiseBaseline check
  passes gradle :web:slotwiseBaseline
  holds slotwise-baseline.json shop.app.Main

  passes gradle check
  cp -r . ../elsewhere
  (cd ../elsewhere; rm -r .gradle ./*/build; passes gradle check; printed ':app:slotwiseLint FROM-CACHE')

  mkdir config
  mv slotwise-baseline.json config/known.json
  fails gradle check
  printed 'Reusing configuration cache'
  echo 'baseline = "config/known.json"' >slotwise.toml
  passes gradle check
  echo '{"version": 1, "findings": []}' >config/known.json
  fails gradle check
  passes gradle slotwiseBaseline check
  holds config/known.json shop.app.Main

  echo 'threshold = "2m"' >app/slotwise.toml
  fails gradle check
  echo 'threshold = "1g"' >app/slotwise.toml
  passes gradle check
  echo 'threshold =' >app/slotwise.toml
  fails gradle check
  printed 'app/slotwise.toml'

  : >app/slotwise.toml
  sed -i 's/64 << 20/64/' core/src/main/java/shop/core/Index.java
  passes gradle check
  sed -i 's/byte\[64\]/byte[64 << 20]/' core/src/main/java/shop/core/Index.java
  fails gradle check
}

gradle_settings() {
  sample groovy-dsl
  echo "allprojects { slotwise.failOn = 'never' }" >>build.gradle
  passes gradle check
  printed '`prices` holds'

  echo "allprojects { slotwise.readLibraries = false }" >>build.gradle
  passes gradle :app:check --rerun-tasks :core:jar
  printed '`prices` holds'
  cp core/build/libs/core.jar library.jar
  sed -i "s/implementation project(':core')/implementation files(rootProject.file('library.jar'))/" build.gradle
  passes gradle :app:check
  printed 'No findings'
  sed -i '/readLibraries/d' build.gradle
  passes gradle :app:check
  printed '`prices` holds'

  sed -i '/^dependencyResolutionManagement/d' settings.gradle
  passes gradle assemble
  fails gradle check
  printed "$group:slotwise:$version"
  echo "allprojects { slotwise.executable = rootProject.file('own') }" >>build.gradle
  fails gradle check
  printed '`executable` setting'
  cp "$binary" own
  passes gradle check
}

gradle_archives() {
  sample groovy-dsl
  make_key
  cat >>build.gradle <<'END'
project(':core') {
    // A cycle, which Gradle allows since it is only at run time.
    dependencies { runtimeOnly project(':app') }
}
configure([project(':core'), project(':app')]) {
    apply plugin: 'maven-publish'
    group = 'shop'
    publishing {
        repositories.maven { url = rootProject.file('published') }
        publications.create('library', MavenPublication) { from components.java; version = '1' }
    }
}
project(':app') {
    def key = rootProject.file('key.p12')
    jar.doLast { task ->
        task.ant.signjar(jar: task.archiveFile.get(), keystore: key, storepass: 'test-only', alias: 'shop')
    }
    tasks.register('fatJar', Jar) {
        archiveClassifier = 'all'
        from sourceSets.main.output, project(':core').sourceSets.main.output
    }
    slotwise.archiveTasks.add 'fatJar'
}
END
  passes gradle assemble publish fatJar -Prewrite
  is_signed published/shop/app/1/app-1.jar
  is_rewritten app published/shop/app/1/app-1.jar:core/build/libs/core.jar
  is_rewritten app app/build/libs/app-all.jar
  unzip -q web/build/libs/web.war -d war
  same_bytes war/WEB-INF/lib/core.jar core/build/libs/core.jar

  echo 'exclude = ["shop.app.*"]' >slotwise.toml
  passes gradle assemble publish fatJar -Prewrite
  printed 'Reusing configuration cache'
  is_original app app/build/libs/app.jar:core/build/libs/core.jar
}
