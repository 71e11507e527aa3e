# What a team does first, with either tool: lint, accept the findings, rewrite.

# has_reports FOLDER VARIABLE
has_reports() {
  local report
  for report in slotwise.{txt,json,sarif} github.txt gitlab.json; do holds "$1/$report" "\`$2\` holds"; done
}

# adopt_with_gradle BUILD_FILES
adopt_with_gradle() {
  sample "$1"
  local jars=app/build/libs/app.jar:core/build/libs/core.jar
  fails gradle build --continue
  printed '`prices` holds 64.0 MiB .*`Index.build`'
  printed 'byte\[\] prices = new byte'
  printed ':assets:slotwiseLint( NO-SOURCE)?$'
  has_reports app/build/reports/slotwise prices
  has_reports web/build/reports/slotwise pages
  is_original app $jars
  # The finding does span two modules.
  passes build "$binary" lint app/build/classes

  passes gradle slotwiseBaseline
  holds slotwise-baseline.json shop.app.Main
  holds slotwise-baseline.json shop.web.Main
  passes gradle build -Prewrite
  is_rewritten app $jars
  is_rewritten web "$(war_classpath web/build/libs/web.war)"

  passes gradle build -Prewrite
  printed 'Reusing configuration cache'
  printed 'actionable tasks: [0-9]+ up-to-date$'

  passes gradle assemble
  is_original app $jars
}

# adopt_with_maven [FLAG...]
adopt_with_maven() {
  sample maven
  local jars=app/target/app.jar:core/target/core.jar
  fails mvn verify --fail-at-end "$@"
  printed '`prices` holds 64.0 MiB .*`Index.build`'
  printed 'byte\[\] prices = new byte'
  not_printed 'not marked as (@threadSafe|thread-safe)'
  has_reports app/target/reports/slotwise prices
  is_original app $jars

  passes mvn compile slotwise:baseline "$@"
  holds slotwise-baseline.json shop.app.Main
  holds slotwise-baseline.json shop.web.Main
  passes mvn install -Prewrite "$@"
  is_rewritten app $jars
  is_rewritten web "$(war_classpath web/target/web.war)"
  same_bytes app/target/app.jar "$away/maven-cache/shop/app/1/app-1.jar"
  same_bytes web/target/web.war "$away/maven-cache/shop/web/1/web-1.war"

  passes mvn package --projects app --also-make
  is_original app $jars
}
