//! Suppression by annotation and by pattern, in `lint` and in `rewrite`.

use std::fs;

use super::fixture::*;
use crate::support::*;

/// Each `LEAK(name)` is a finding.
const SOURCE: &str = r#"
@interface SuppressSlotwise { String[] value() default {}; }
@interface SuppressFBWarnings { String[] value() default {}; String justification() default ""; }

class App {
    @SuppressSlotwise("pinned-after-last-use")
    static Runnable annotated() {
        LEAK(direct)
        new Thread() { public void run() { LEAK(anonymous) } }.start();
        return () -> { LEAK(lambda) new Thread(() -> { LEAK(nestedLambda) }).start(); };
    }
    static Runnable annotated(int overload) { return () -> { LEAK(overloadLambda) }; }

    @SuppressFBWarnings({"DM_GC", "PINNED_AFTER_LAST_USE"}) static void spotbugs() { LEAK(spotbugs) }
    @SuppressFBWarnings(value = "DM_GC", justification = "pinned-after-last-use")
    static void foreign() { LEAK(foreign) }
    @SuppressFBWarnings static void blanket() { LEAK(blanket) }
    @SuppressSlotwise static void bare() { LEAK(bare) }
    @SuppressSlotwise("pinned-past-scope") static void otherRule() { LEAK(otherRule) }
    @SuppressSlotwise("pinned-aftr") static void misspelled() { LEAK(misspelled) }
    @SuppressSlotwise("dead-store") static void ruleIsOff() {}
}

@SuppressSlotwise("pinned-*")
class Whole {
    static void method() { LEAK(inClass) }
    static class Nested { static void method() { LEAK(inNestedClass) } }
}
"#;

const UNSUPPRESSED: [&str; 5] = [
    "blanket",
    "foreign",
    "misspelled",
    "otherRule",
    "overloadLambda",
];

fn source() -> String {
    let mut parts = SOURCE.split("LEAK(");
    let head = parts.next().unwrap().to_owned();
    parts.fold(head, |text, part| {
        let (name, rest) = part.split_once(')').unwrap();
        text + &leak(name) + rest
    })
}

fn variables(scratch: &Scratch, flags: &str) -> Vec<String> {
    let mut variables = column(scratch, flags, "variable");
    variables.sort();
    variables
}

#[test]
fn annotations_cover_what_is_written_inside_them() {
    let scratch = Scratch::new();
    let classes = scratch.compile(&[("App.java", &source())]);
    assert_eq!(variables(&scratch, ""), UNSUPPRESSED);
    assert_has(&run(&scratch, "lint classes").stderr, &["8 suppressed"]);

    // Eclipse's compiler does not put the host's name in a lambda's.
    fs::remove_dir_all(&classes).unwrap();
    ecj(scratch.join("src"), &classes, &["-g"]);
    assert_eq!(variables(&scratch, ""), UNSUPPRESSED);
}

#[test]
fn patterns_cover_what_is_written_inside_them() {
    let scratch = Scratch::new();
    scratch.compile(&[("App.java", &source().replace("SuppressSlotwise", "Inert"))]);
    let inside = ["anonymous", "direct", "lambda", "nestedLambda"];
    let pattern = "App#annotated()*";
    assert_eq!(variables(&scratch, &format!("--include {pattern}")), inside);

    let others = variables(&scratch, &format!("--exclude {pattern} --exclude Whole"));
    assert_eq!(others[0], "bare");
    assert_eq!(others[1..], UNSUPPRESSED);
    let tables = format!(
        "[[suppress]]\npattern = '{pattern}'\nrules = ['pinned-after-last-use']
         [[suppress]]\npattern = 'Whole'
         [[suppress]]\npattern = '*'\nrules = ['pinned-past-scope']"
    );
    scratch.write("slotwise.toml", tables);
    assert_eq!(variables(&scratch, ""), others);
}

#[test]
fn unused_suppressions_are_reported_on_request() {
    let scratch = Scratch::new();
    scratch.compile(&[("App.java", &source())]);
    let tables = "[[suppress]]\npattern = 'App'\n[[suppress]]\npattern = 'Gone'";
    scratch.write("slotwise.toml", tables);
    run(&scratch, "lint classes").exits(0);
    let outcome = run(
        &scratch,
        "lint classes --format json --report-unused-suppressions",
    )
    .exits(1);
    let report = outcome.json();
    let unused = report["unused_suppressions"].as_array().unwrap();
    let targets: Vec<_> = unused.iter().map(|it| &it["target"]).collect();
    assert_eq!(targets, ["Gone", "App#misspelled()V", "App#otherRule()V"]);
    assert_has(
        &outcome.stderr,
        &["@SuppressSlotwise(\"pinned-aftr\") on App#misspelled"],
    );
}

#[test]
fn a_suppressed_value_does_not_lose_its_slot_to_a_later_variable() {
    let scratch = Scratch::new();
    let body = leak("data").replace("System.gc();", "for (int i = 0; i < 9; i++) System.gc();");
    scratch.compile(&[(
        "App.java",
        &format!("class App {{ static void run() {{ {body} }} }}"),
    )]);
    run(&scratch, "rewrite classes --check").exits(1);
    run(&scratch, "rewrite classes --check --disable pinned-*").exits(0);
    scratch.write("slotwise.toml", "[[suppress]]\npattern = 'App#run'");
    run(&scratch, "rewrite classes --check").exits(0);
}

#[test]
fn rewrite_releases_only_what_is_not_suppressed() {
    let scratch = Scratch::new();
    let classes = scratch.compile(&[("App.java", &source())]);
    scratch.write("keep.toml", "[[suppress]]\npattern = 'App#foreign'");
    run(&scratch, "rewrite classes --in-place --config keep.toml").exits(0);
    assert_eq!(variables(&scratch, ""), ["foreign"]);

    let app = fs::read(classes.join("App.class")).unwrap();
    scratch.write(
        "classes/App.class",
        renamed(&app, "LSuppressSlotwise;", "LInert;"),
    );
    let still_pinned = [
        "anonymous",
        "bare",
        "direct",
        "foreign",
        "lambda",
        "nestedLambda",
    ];
    assert_eq!(variables(&scratch, ""), still_pinned);
}
