# The Maven plugin beyond adoption.sh.

maven_kotlin() {
  adopt_with_maven -Pkotlin
  holds slotwise-baseline.json shop.batch.Main
  is_rewritten batch "batch/target/batch.jar:core/target/core.jar:$kotlin/lib/kotlin-stdlib.jar"
  rm slotwise-baseline.json
  fails mvn verify -Pkotlin --projects batch
  printed 'val orders = ByteArray'
}

maven_oldest() {
  maven_program=$inputs/old-maven/bin/mvn JAVA_HOME=$inputs/jdk8 adopt_with_maven
}

maven_on_java_25() { JAVA_HOME=$inputs/jdk25/lib/jvm adopt_with_maven; }

maven_settings() {
  sample maven
  fails mvn slotwise:lint
  printed 'Compile first'
  passes mvn verify -Dslotwise.skip
  passes mvn install -Dslotwise.failOn=never
  printed '`prices` holds'
  fails mvn slotwise:rewrite
  printed 'Package first'

  passes mvn verify -Dslotwise.failOn=never -Dslotwise.readLibraries=false --projects app
  printed '`prices` holds'
  cd app
  # Built alone, the module gets the others as libraries.
  passes mvn verify -Dslotwise.readLibraries=false
  fails mvn verify
  passes mvn compile slotwise:baseline
  holds ../slotwise-baseline.json shop.app.Main
  passes mvn verify

  fails mvn verify -Dslotwise.executable=own
  printed '`executable` setting'
  cp "$binary" own
  passes mvn verify -Dslotwise.executable=own
}

# No build here starts with `clean`.
maven_archives() {
  sample maven
  make_key
  local jars=app/target/app.jar:core/target/core.jar app=(--projects app --also-make) round
  passes mvn package -Prewrite
  unzip -q web/target/web.war -d war
  same_bytes war/WEB-INF/lib/app-1.jar app/target/app.jar

  for round in first second; do
    passes mvn package -Prewrite,sign "${app[@]}"
    is_signed app/target/app.jar
    is_rewritten app $jars
  done

  # Without its descriptor, Maven keeps the rewritten jar, and the plugin must start from its own copy.
  local core=(--projects core -Ddescriptor=false)
  rm core/target/core.jar
  passes mvn package "${core[@]}"
  cp core/target/core.jar original.jar
  passes mvn package -Prewrite "${core[@]}"
  fails cmp -s original.jar core/target/core.jar
  echo 'exclude = ["shop.core.*"]' >slotwise.toml
  passes mvn package -Prewrite "${core[@]}"
  not_printed 'Building jar'
  same_bytes original.jar core/target/core.jar
}
