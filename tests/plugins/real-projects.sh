# Real projects, with their own build files less what needs an online repository.
# Each check also prints what the plugin costs.

hamcrest() {
  cp -r "$inputs/hamcrest/." .
  local gradle_warnings=summary
  # It fails for root, who can read any file.
  rm hamcrest/src/test/java/org/hamcrest/io/FileMatchersTest.java
  # What Gradle 9 has removed or renamed; Checkstyle; and the module that needs old libraries.
  sed -i "/'osgi'/d; /apply plugin: 'checkstyle'/d; /^    checkstyle {/,/^    }/d; /^signing {/,/^}/d
    s/classifier =/archiveClassifier =/; s/\(source\|target\)Compatibility = .*/java.\1Compatibility = 7/
    s|mavenCentral()|maven { url = '$repository' }; maven { url = '/usr/share/maven-repo' }|" build.gradle
  sed -i "/'osgi'/d; /instruction /,/\*'''/d; s/(group: 'junit'.*)/('junit:junit:4.13.2')/" hamcrest/hamcrest.gradle
  sed -i "s|enableFeaturePreview.*|pluginManagement.repositories.maven { url = '$repository' }|
    /'hamcrest-integration'/d; s/'hamcrest-library',/'hamcrest-library'/" settings.gradle
  sed -i "1i plugins { id '$group' version '$version' }
    1i allprojects { apply plugin: '$group'; slotwise.rewrite = project.hasProperty('rewrite') }" build.gradle

  local jar=hamcrest/build/libs/hamcrest-2.2.jar tests
  passes gradle build
  grep -E 'in [0-9]+ class' hamcrest/build/reports/slotwise/slotwise.txt
  cp $jar original.jar
  passes gradle build -Prewrite
  fails build "$binary" rewrite --check original.jar
  passes build "$binary" rewrite --check $jar
  tests=$(cd hamcrest/src/test/java && grep -rL 'abstract class' --include '*Test.java' | sed 's/\.java$//; s|/|.|g')
  # The jar comes first, since Debian's JUnit brings a Hamcrest of its own.
  passes build java -cp $jar:hamcrest/build/classes/java/test:/usr/share/java/junit4.jar org.junit.runner.JUnitCore $tests
  grep '^OK' "$log"

  local round flag
  for round in 1 2 3 4 5; do
    for flag in -Pplain -Prewrite; do
      rm -rf build/reports/profile hamcrest/build/{libs,reports/slotwise}
      passes gradle :hamcrest:slotwiseLint :hamcrest:jar --profile --no-build-cache $flag
      echo "$flag" $(grep -h -A1 -E '>:hamcrest:(slotwiseLint|jar)<' build/reports/profile/*.html | sed 's/<[^>]*>//g; /^--/d')
    done
  done
}

jsoup() {
  cp -r "$inputs/jsoup/." .
  python3 "$here/offline_pom.py" pom.xml "$group" "$version"
  local flags=(-Dmaven.test.skip -Dslotwise.failOn=never) jar=target/jsoup-1.15.3.jar round
  passes mvn package -Dslotwise.skip "${flags[@]}"
  cp $jar original.jar
  passes mvn verify "${flags[@]}"
  grep -E 'in [0-9]+ class|^Changed|INFO\] Changed' "$log"
  fails build "$binary" rewrite --check original.jar
  passes build "$binary" rewrite --check $jar

  java -cp original.jar "$here/PrintPages.java" src/test/resources/htmltests/*.html* >original.txt
  java -cp $jar "$here/PrintPages.java" src/test/resources/htmltests/*.html* >rewritten.txt
  holds original.txt '</html>'
  same_bytes original.txt rewritten.txt
  echo "The same $(wc -l <original.txt) lines"

  for round in 1 2 3 4 5; do
    passes mvn verify "${flags[@]}" -Dorg.slf4j.simpleLogger.showDateTime=true
    # Each line starts with the milliseconds since Maven's start.
    awk '/ ---/ { if (goal) printf "%s %d ms  ", goal, $1 - start; goal = $4 ~ /^slotwise/ ? $4 : ""; start = $1 }
      END { print "" }' "$log"
  done
}
