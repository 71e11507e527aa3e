# What the quick and the long checks of the plugins share. Each check is a function that works in a
# folder of its own, outside the checkout, and gets the plugins and the binary only from a release.
set -euo pipefail
here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
checkout=$(realpath "$here/../..")
inputs=$(cd "$checkout" && realpath -m "${SLOTWISE_INPUTS:-target/inputs}")
group=$(sed -n 's/^group=//p' "$checkout/release/coordinates.properties")
version=$(sed -n '/^version = /{s/.*"\(.*\)".*/\1/p;q}' "$checkout/Cargo.toml")
kotlin=$inputs/kotlin/libexec/kotlin
binary=$(realpath "${SLOTWISE:?must name the binary}")
gradle_program=$(PATH=$inputs/gradle/bin:$PATH command -v gradle)
maven_program=$(PATH=$inputs/maven/bin:$PATH command -v mvn)
short_lived='-XX:TieredStopAtLevel=1 -XX:+UseSerialGC'

away=$(mktemp -d)
# SLOTWISE_RELEASE names a folder that release/build has made already.
release=$(realpath "${SLOTWISE_RELEASE:-$away/release}")
repository=file://$release/maven

# A home of its own, so that no daemon or setting of the user's is touched.
export GRADLE_USER_HOME=$checkout/target/gradle-home

clean_up() {
  [[ ! -f $away/gradles ]] || sort -u "$away/gradles" | while read -r program; do "$program" --quiet --stop; done
  rm -rf "$away"
}
trap clean_up EXIT

fail() {
  [[ ! -f $log ]] || tail -n 60 "$log" >&2
  echo "$*" >&2
  exit 1
}

# build PROGRAM ARGUMENT...: as on a machine that has Java and nothing of Rust's.
build() { PATH=$JAVA_HOME/bin:/usr/bin:/bin "$@" >"$log" 2>&1 </dev/null; }

gradle() {
  echo "$gradle_program" >>"$away/gradles"
  build "$gradle_program" -Dorg.gradle.jvmargs="$short_lived" --console=plain --warning-mode="${gradle_warnings:-fail}" \
    --parallel --configuration-cache --build-cache "$@"
}

mvn() {
  MAVEN_OPTS=$short_lived build "$maven_program" --batch-mode --no-transfer-progress --threads 2 \
    --global-settings "$inputs/maven-settings.xml" --settings "$away/settings.xml" "$@"
}

passes() { "$@" || fail "Failed: $*"; }
fails() { ! "$@" || fail "Should have failed: $*"; }
printed() { grep -qE -- "$1" "$log" || fail "Not printed: $1"; }
not_printed() { ! grep -qE -- "$1" "$log" || fail "Printed: $1"; }
holds() { grep -qF -- "$2" "$1" || fail "$1 lacks $2"; }
same_bytes() { cmp "$1" "$2" || fail "$1 and $2 should be equal"; }

# sample BUILD_FILES: enters a new copy of the sample, in a folder whose name needs quoting.
sample() {
  mkdir "the shop é"
  cd "the shop é"
  cp -r "$here/sources/." "$here/$1/." .
  fill_in $(grep -rlE '@(group|version|repository|kotlin)@' .)
}

fill_in() { sed -i "s|@group@|$group|; s|@version@|$version|; s|@repository@|$repository|; s|@kotlin@|$kotlin|" "$@"; }

# in_small_heap MODULE CLASSPATH: the module's program has room only for one of its two arrays.
in_small_heap() { build java -Xmx100m -XX:+UseG1GC -cp "$2" "shop.$1.Main"; }
is_rewritten() { passes in_small_heap "$@" && printed '^42$'; }
is_original() { fails in_small_heap "$@" && printed OutOfMemoryError; }

make_key() { passes build keytool -genkeypair -keyalg RSA -keystore key.p12 -storepass test-only -alias shop -dname CN=shop; }
is_signed() { passes build jarsigner -verify "$1" && printed '^jar verified'; }

war_classpath() {
  local folder
  folder=$(mktemp -d -p "$away")
  unzip -q "$1" -d "$folder"
  echo "$folder/WEB-INF/classes:$folder/WEB-INF/lib/*"
}

# run_checks NAME...
run_checks() {
  [[ -n ${SLOTWISE_RELEASE:-} ]] || "$checkout/release/build" --binary "$binary" --out "$release" >/dev/null
  export JAVA_HOME=$inputs/jdk
  cat >"$away/settings.xml" <<SETTINGS
<settings>
  <localRepository>$away/maven-cache</localRepository>
  <profiles><profile><id>slotwise</id><pluginRepositories>
    <pluginRepository><id>slotwise</id><url>$repository</url>
      <releases><checksumPolicy>fail</checksumPolicy></releases></pluginRepository>
  </pluginRepositories></profile></profiles>
  <activeProfiles><activeProfile>slotwise</activeProfile></activeProfiles>
</settings>
SETTINGS
  # Before 3.9, Maven adds this library to every plugin. Debian has only a later version.
  install -D /usr/share/java/plexus-utils2.jar "$away/maven-cache/org/codehaus/plexus/plexus-utils/1.1/plexus-utils-1.1.jar"
  local check failed=0 start
  for check; do
    mkdir "$away/$check"
    log=$away/$check/log start=$SECONDS
    # Not in a condition, where bash would ignore `set -e` inside the check.
    set +e
    (set -e; cd "$away/$check"; "$check")
    if (($? == 0)); then echo "ok $check ($((SECONDS - start)) s)"; else echo "FAILED $check"; ((++failed)); fi
    set -e
  done
  echo "plugins: $(($# - failed)) passed, $failed failed"
  ((failed == 0))
}
