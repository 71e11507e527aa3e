//! What each mode lets go of, on programs that notice.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde_json::Value;

use super::fixture::{Rewrites, folder};
use crate::support::*;

/// `corpus/early`, compiled. The library is never among the inputs.
struct Early {
    library: PathBuf,
    classes: PathBuf,
}

static EARLY: LazyLock<Early> = LazyLock::new(|| {
    let (library, classes) = (folder("early-library"), folder("early"));
    javac(repository("corpus/early/library"), &library, &[]);
    javac(repository("corpus/cases/java/Harness.java"), &library, &[]);
    let flags = ["-g", "-cp", library.to_str().unwrap()];
    javac(repository("corpus/early/src"), &classes, &flags);
    Early { library, classes }
});

impl Early {
    /// The account, and the cases of `class` that then throw.
    fn rewrite(&self, class: &str, flags: &[&str]) -> (Value, BTreeSet<String>) {
        let scratch = Scratch::new();
        let mut rewrite = slotwise();
        rewrite.current_dir(repository("corpus/early"));
        rewrite.args(["rewrite", "--format", "json"]).args(flags);
        let output = scratch.join("out");
        let account = rewrite.arg(&self.classes).arg("-o").arg(&output).succeed();
        (account.json(), self.broken(&output, class))
    }

    fn broken(&self, classes: &Path, class: &str) -> BTreeSet<String> {
        let mut harness = java();
        harness.args(["-Xint", "-Xmx72m", "-Xmn8m", "-XX:+UseSerialGC", "-cp"]);
        let path = classpath([classes, &self.library]);
        let verdicts = harness
            .arg(&self.library)
            .arg("Harness")
            .arg(path)
            .arg(class)
            .succeed();
        let broken = verdicts
            .stdout
            .lines()
            .filter(|line| !line.ends_with(" freed"));
        broken
            .map(|line| line.split(['.', ' ']).nth(1).unwrap().to_owned())
            .collect()
    }
}

#[test]
fn programs_that_depend_on_an_unread_variable_keep_working() {
    for flags in [&[][..], &["--reuse-params"], &["--disable", "all"]] {
        assert_eq!(
            EARLY.rewrite("Early", flags).1,
            BTreeSet::new(),
            "{flags:?}"
        );
    }
    // So the cases can tell.
    assert_eq!(EARLY.rewrite("Early", &["--release", "Early"]).1.len(), 7);
}

#[test]
fn a_finding_that_is_not_private_is_left_whatever_the_lint_believes() {
    assert_eq!(EARLY.broken(&EARLY.classes, "NotPrivate"), BTreeSet::new());
    let (account, broken) = EARLY.rewrite("NotPrivate", &[]);
    assert_eq!(broken, BTreeSet::new());
    let left = list(&account, "findings_left").iter();
    let left = left.filter(|it| it["class"] == "NotPrivate" && it["reason"] == "not-private");
    let case = |it: &Value| {
        it["method"]
            .as_str()
            .unwrap()
            .split('$')
            .next()
            .unwrap()
            .to_owned()
    };
    let left: BTreeSet<_> = left.map(case).collect();
    assert_eq!(left.len(), 18, "{left:?}");
    assert_eq!(EARLY.rewrite("NotPrivate", &["--jit-lifetimes"]).1, left);
}

const JOB: &str = "
    import java.util.logging.Logger;
    class Job {
        @interface ReachabilitySensitive {}
        static int sink;
        static void given(byte[] data) throws Exception { Object copy = data.clone(); sink += data.length; Thread.sleep(1000); }
        static void caller() throws Exception { given(new byte[2 << 20]); }
        static void reserve() throws Exception { byte[] spare = new byte[2 << 20]; Thread.sleep(1000); spare = null; System.gc(); }
        static void small() { Object plain = new Object(); System.gc(); }
        static void logger() { Logger log = Logger.getLogger(\"a\"); System.gc(); }
        static void cast(java.util.function.Supplier<Logger> logs) { Object log = (Logger) logs.get(); System.gc(); }
        @ReachabilitySensitive static void annotated() { Object plain = new Object(); System.gc(); }
    }";

/// The account of a rewrite that is only checked.
fn account(scratch: &Scratch, flags: &str) -> Value {
    run(
        scratch,
        &format!("rewrite classes --check --format json {flags}"),
    )
    .json()
}

fn changed(account: &Value) -> Vec<&str> {
    let methods = list(account, "methods").iter();
    methods.map(|it| it["method"].as_str().unwrap()).collect()
}

#[test]
fn jit_lifetimes_keep_only_the_types_and_annotations_that_a_method_shows() {
    let scratch = Scratch::new();
    scratch.compile(&[("Job.java", JOB)]);
    assert_eq!(changed(&account(&scratch, "--disable all")), [""; 0]);
    let by_flag = account(&scratch, "--jit-lifetimes");
    assert_eq!(changed(&by_flag), ["given", "reserve", "small"]);
    assert_eq!(by_flag["summary"]["findings_left"], 0);
    scratch.write("slotwise.toml", "[rewrite]\njit-lifetimes = true");
    assert_eq!(account(&scratch, ""), by_flag);
}

#[test]
fn release_clears_every_dead_reference_of_the_methods_that_fit() {
    let scratch = Scratch::new();
    scratch.compile(&[("Job.java", JOB)]);
    let by_flag = account(
        &scratch,
        "--disable all --release Job#logger,Job#annotated --release *#gi*",
    );
    assert_eq!(changed(&by_flag), ["given", "logger"]);
    assert_eq!(by_flag["summary"]["released"], 3);
    scratch.write(
        "slotwise.toml",
        "rewrite.release = ['Job#logger', 'Job#annotated', '*#gi*']",
    );
    assert_eq!(account(&scratch, "--disable all"), by_flag);
    let misspelled = run(&scratch, "rewrite classes --check --release Job#loger");
    assert_has(
        &misspelled.stderr,
        &["no method fits the release pattern `Job#loger`"],
    );
}

#[test]
fn the_account_and_the_lint_say_why_a_finding_is_left() {
    let scratch = Scratch::new();
    scratch.compile(&[("Job.java", JOB)]);
    let account = account(&scratch, "");
    let left = list(&account, "findings_left").iter();
    let left: Vec<_> = left
        .map(|it| ["method", "variable", "reason"].map(|key| it[key].as_str().unwrap()))
        .collect();
    assert_eq!(
        left,
        [
            ["given", "data", "not-private"],
            ["reserve", "spare", "nulled-later"]
        ]
    );
    assert_has(
        &run(&scratch, "rewrite classes --check").stdout,
        &[
            "Left: 2 findings",
            "Job.given, `data`: the value comes from the caller",
        ],
    );
    assert_has(
        &run(&scratch, "lint classes --format github").stdout,
        &[
            "the code sets it to null later",
            "`--release 'Job#reserve'` or `--jit-lifetimes` fixes it",
        ],
    );
}

#[test]
fn a_callee_proves_something_only_if_it_ships_beside_its_caller_and_has_no_rival() {
    let scratch = Scratch::new();
    let user = "class User { static void run() { byte[] data = new byte[2 << 20]; Util.use(data); System.gc(); } }";
    let util = "class Util { static void use(byte[] data) {} }";
    let classes = scratch.compile(&[("User.java", user), ("Util.java", util)]);
    let rival = scratch.write("rival/Util.java", util.replace("{}", "{ data[0]++; }"));
    javac(rival, scratch.join("rival"), &[]);
    let released = |flags: &str| account(&scratch, flags)["summary"]["released"].clone();
    assert_eq!(released(""), 1);
    assert_eq!(released("--classpath rival"), 0);

    // No class loader finds it there, and a library may be replaced.
    let bytes = std::fs::read(classes.join("Util.class")).unwrap();
    scratch.write("library/Util.class", &bytes);
    assert_eq!(released("--classpath library"), 1);
    std::fs::remove_file(classes.join("Util.class")).unwrap();
    assert_eq!(released("--classpath library"), 0);
    scratch.write("classes/stubs/Util.class", &bytes);
    assert_eq!(released(""), 0);
}

#[test]
fn a_class_that_is_named_like_the_jdks_may_have_private_methods() {
    let scratch = Scratch::new();
    let base = "package com.sun.acme; public class Base {
        void take(Object value) { System.getProperties().put(1, new java.lang.ref.WeakReference<>(value)); }
        static void run() { byte[] data = new byte[2 << 20]; Base base = new app.Sub(); base.take(data); System.gc(); } }";
    let sub = "package app; public class Sub extends com.sun.acme.Base { public void take(Object value) {} }";
    scratch.compile(&[("Base.java", base), ("Sub.java", sub)]);
    scratch.write(
        "slotwise.toml",
        "tables.inspects = ['com.sun.acme.Base#take']",
    );
    let summary = &account(&scratch, "")["summary"];
    assert_eq!([&summary["released"], &summary["findings_left"]], [0, 1]);
}

#[test]
fn compiled_code_keeps_and_drops_the_same_objects() {
    let programs = Rewrites::of_classes("compiled", |classes| {
        javac(
            repository("tests/java/programs/Compiled.java"),
            classes,
            &[],
        );
    });
    let flags = [
        "-Xcomp",
        "-XX:TieredStopAtLevel=1",
        "-XX:CompileCommand=quiet",
        "-XX:CompileCommand=compileonly,Compiled::*",
    ];
    assert_eq!(
        programs.print_the_same(&flags, "Compiled"),
        "deadStore true\nselfStore true\ncircle true\nunread false\nreadOnOnePath false\n"
    );
}

/// Each method is just too large for the JIT, and it or its callee holds an unread variable.
const COLD: &str = "public class Cold {
    static java.lang.ref.WeakReference<Object> watched;
    static int n;
    static Object make() { Object it = new Object(); watched = new java.lang.ref.WeakReference<>(it); return it; }
    static boolean survives() { System.gc(); return watched.get() != null; }
    static boolean longCode() { Object keep = make(); STEP STEP STEP return survives(); }
    static boolean wideFrame() { Object keep = make(); long a = 0, b = 0, c = 0, d = 0, e = 0; return survives(); }
    static boolean huge(boolean last) { Object keep = make(); STEPS return last && survives(); }
    static boolean leaf() { Object keep = make(); return survives(); }
    static boolean between() { STEP STEP STEP return leaf(); }
    static boolean third(boolean last) { return last && between(); }
    static boolean first(boolean last) { return last && longCode(); }
    static boolean second(boolean last) { return last && wideFrame(); }
    public static void main(String[] args) {
        for (int i = 0; i < 5000; i++) { first(false); second(false); third(false); huge(false); }
        System.out.println(first(true) + \" \" + second(true) + \" \" + third(true) + \" \" + huge(true));
    }
}";

#[test]
fn a_method_that_was_interpreted_does_not_become_small_enough_to_compile() {
    let step = "{ int a = n, b = a + 1; n = b; }";
    let source = COLD
        .replace("STEPS", &step.repeat(700))
        .replace("STEP", step);
    let programs = Rewrites::of_classes("cold", |classes| {
        let file = classes.with_file_name("Cold.java");
        std::fs::write(&file, source).unwrap();
        javac(file, classes, &[]);
    });
    let verdicts = programs.all().map(|jar| {
        java()
            .args(["-Xbatch", "-cp"])
            .arg(jar)
            .arg("Cold")
            .succeed()
            .stdout
    });
    // The last is with `--jit-lifetimes`, and shows that the program can tell.
    assert_eq!(
        verdicts,
        [
            "true true true true\n",
            "true true true true\n",
            "false false false false\n"
        ]
    );
    programs.keep_their_promises();
}

#[test]
fn a_rewrite_does_not_take_its_own_null_for_the_authors() {
    let scratch = Scratch::new();
    let source = "class Copy { static void run() {
        byte[] data = new byte[2 << 20]; System.gc();
        Object copy = data; Object other = System.getProperties(); System.gc(); } }";
    scratch.compile(&[("Copy.java", source)]);
    run(&scratch, "rewrite classes --in-place").exits(0);
    run(&scratch, "lint classes").exits(0);
}

#[test]
fn without_retention_rules_no_other_class_is_read() {
    let scratch = Scratch::new();
    let classes = scratch.compile(&[("Job.java", JOB)]);
    // A first pass would fail on this.
    scratch.write("lib/Cut.class", b"\xCA\xFE\xBA\xBE");
    let library = "--classpath lib --jit-lifetimes";
    run(&scratch, &format!("rewrite classes -o out {library}")).exits(2);
    run(
        &scratch,
        &format!("rewrite classes -o out {library} --disable all"),
    )
    .exits(0);

    std::fs::write(
        classes.join("Cut.class"),
        [0xCA, 0xFE, 0xBA, 0xBE, 0, 0, 0, 52, 0],
    )
    .unwrap();
    let damaged = run(&scratch, "rewrite classes -o out --disable all").exits(2);
    assert_has(&damaged.stderr, &["Cut.class"]);
}
