//! Random valid methods, run on a JVM before and after a rewrite.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use super::fixture::{INTERPRET_SEEDS, Rewrites, figure, judge};
use crate::support::{Run, slotwise};

/// A range, and then each seed that has ever shown a fault.
const SEEDS: &[&str] = &[
    "0..1200", "1429", "2728", "23645", "25994", "45543", "67407", "79394", "80244", "12954",
    "26471", "30827", "44268", "60154", "64629", "69767", "73772", "86525", "29117", "90917",
    "93946", "100248", "100720", "1303", "3000", "11622", "16742", "73729", "17441",
];

static METHODS: LazyLock<Rewrites> =
    LazyLock::new(|| Rewrites::generated("generated", "generator.Generate", SEEDS));

#[test]
fn compute_the_same() {
    let outcome = judge(&[], "generator.Compare")
        .args(METHODS.all())
        .succeed();
    assert!(figure(&outcome, "changed") > 900, "{outcome}");
    assert!(figure(&outcome, "events") > 50_000, "{outcome}");
}

#[test]
fn compute_the_same_with_every_dead_reference_released() {
    let released = METHODS.folder.join("released.jar");
    let rewrite = || {
        let mut command = slotwise();
        command.args(["rewrite", "--release=*"]);
        command
    };
    rewrite()
        .arg(&METHODS.original)
        .arg("-o")
        .arg(&released)
        .succeed();
    rewrite().arg(&released).arg("--check").succeed();
    let outcome = judge(&[], "generator.Compare")
        .args([&METHODS.original, &released])
        .succeed();
    assert!(figure(&outcome, "changed") > 900, "{outcome}");
    judge(&[], "tools.Promises")
        .args([&METHODS.original, &released])
        .succeed();
}

#[test]
fn keep_their_promises() {
    METHODS.keep_their_promises();
}

#[test]
fn are_rewritten_reproducibly() {
    METHODS.are_reproducible();
}

#[test]
fn pin_nothing_new_and_free_nothing_watched() {
    let methods = Rewrites::generated("pins", "generator.Generate", &["100000..100400"]);
    let [original, default, smallest] = methods.all();
    let reusing = methods.folder.join("reuse-params.jar");
    let mut rewrite = slotwise();
    rewrite
        .args(["rewrite", "--reuse-params"])
        .arg(original)
        .arg("-o")
        .arg(&reusing)
        .succeed();
    let outcome = judge(INTERPRET_SEEDS, "generator.Retention")
        .args([original, default, &reusing])
        .arg("--may-go-sooner")
        .arg(smallest)
        .succeed();
    // So the judge can see a release, a watched object that stays, and one that goes.
    for name in ["released", "kept", "sooner"] {
        assert!(figure(&outcome, name) > 50, "{outcome}");
    }
}

#[test]
fn show_a_debugger_no_wrong_value() {
    let methods = Rewrites::generated("debugged", "generator.Generate", &["3000..3012"]);
    let mut debugger = judge(&["-DignoreLines=true"], "tools.Debug");
    let outcome = debugger
        .args(["Seed*", "generator.RunOnce {}"])
        .args(methods.all())
        .succeed();
    assert!(figure(&outcome, "shown") > 1000, "{outcome}");
}

#[test]
fn keep_their_monitors_paired() {
    let methods = Rewrites::generated("locking", "generator.Generate", &["4000..4600"]);
    let flags = [
        "-Xcomp",
        "-XX:CompileCommand=quiet",
        "-XX:CompileCommand=compileonly,Seed*::*",
        "-Xlog:monitormismatch=info:stdout:none",
    ];
    let mismatched = |jar: &Path| -> BTreeSet<String> {
        let log = judge(&flags, "generator.RunOnce").arg(jar).succeed().stdout;
        let methods = log.split_whitespace().filter(|word| word.contains("::"));
        methods.map(String::from).collect()
    };
    let [original, outputs @ ..] = methods.all().map(mismatched);
    assert!(!original.is_empty(), "the log is off");
    for output in outputs {
        let new: Vec<_> = output.difference(&original).collect();
        assert!(new.is_empty(), "HotSpot no longer compiles {new:?}");
    }
}
