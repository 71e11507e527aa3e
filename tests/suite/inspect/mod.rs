//! `inspect`: the ranking, the method view, the graph, and finding things by name.

mod analysis;

use std::path::PathBuf;
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::support::*;

const JOB: &str = r#"package com.acme;
public abstract class Job {
    static long sink;
    void run(long delay) throws Exception {
        byte[] data = new byte[4 << 20];
        for (String word : java.util.List.of("a \"quoted\" \033[2J")) sink += data.length;
        try { Thread.sleep(delay); } catch (InterruptedException e) { sink = 0; }
    }
    void run() {}
    static void wide() { long a = sink, b = a + 1; sink = b; long c = sink; sink = c; }
    native void inC();
    abstract void later();
    static class Step {}
}"#;

/// One compilation serves all the tests.
static JAR: LazyLock<PathBuf> = LazyLock::new(|| {
    let scratch = Scratch::new();
    let path = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("inspect.jar");
    jar(
        scratch.compile(&[("Job.java", JOB)]),
        scratch.join("job.jar"),
    );
    // Renamed into place, since test runners may give each test a process of its own.
    let copy = path.with_extension(std::process::id().to_string());
    std::fs::copy(scratch.join("job.jar"), &copy).unwrap();
    std::fs::rename(copy, &path).unwrap();
    path
});

fn inspect(args: &[&str]) -> Outcome {
    slotwise().arg("inspect").arg(&*JAR).args(args).run()
}

fn methods(args: &[&str]) -> Vec<Value> {
    list(
        &inspect(&[args, &["--format", "json"]].concat())
            .exits(0)
            .json(),
        "methods",
    )
    .to_vec()
}

/// The slots before the call of `Thread.sleep`.
fn at_sleep(method: &Value) -> &Value {
    let sleeps = |it: &&Value| it["text"] == "invokestatic java.lang.Thread.sleep(J)V";
    &list(method, "instructions").iter().find(sleeps).unwrap()["slots"]
}

#[test]
fn methods_are_ranked_by_waste() {
    let ranked = methods(&[]);
    let widest = json!({
        "class": "com.acme.Job", "method": "wide", "descriptor": "()V", "kind": "code",
        "max_locals": 6, "min_locals": 2, "wasted_slots": 4, "max_stack": 4, "frame_bytes": 136,
    });
    assert_eq!(ranked[0], widest);
    assert_eq!(methods(&["com.acme.Job$Step"]).len(), 1);
    assert_eq!(methods(&["--top", "2"]), ranked[..2]);
    let text = inspect(&["com/acme/Job"]).exits(0).stdout;
    assert!(
        text.contains("Job#inC()V (native)") && text.contains("Job#later()V (abstract)"),
        "{text}"
    );
}

#[test]
fn a_method_shows_its_tables_and_each_slot() {
    let view = inspect(&["com.acme.Job#run(J)"]).exits(0).stdout;
    insta::assert_snapshot!(view.replace(JAR.to_str().unwrap(), "job.jar"));
    assert_eq!(methods(&["com/acme/Job#run"]).len(), 2);
}

#[test]
fn the_rewritten_view_is_that_of_the_rewritten_jar() {
    let name = "com.acme.Job#run(J)V";
    assert_eq!(at_sleep(&methods(&[name])[0])[3], "dead-root");
    let mut foreseen = methods(&[name, "--rewritten"]).remove(0);
    assert_ne!(at_sleep(&foreseen), at_sleep(&methods(&[name])[0]));

    let scratch = Scratch::new();
    scratch
        .slotwise()
        .arg("rewrite")
        .arg(&*JAR)
        .args(["-o", "out.jar"])
        .succeed();
    let written = scratch
        .slotwise()
        .args(["inspect", "out.jar", name, "--format", "json"])
        .succeed()
        .json();
    foreseen["input"] = written["methods"][0]["input"].clone();
    assert_eq!(foreseen, written["methods"][0]);
}

#[test]
fn the_rewritten_view_tells_what_the_rewrite_would() {
    let missing = inspect(&["--rewritten", "--classpath", "missing.jar"]).exits(0);
    assert!(missing.stderr.contains("note: missing.jar: "), "{missing}");
    let misspelled = inspect(&["--rewritten", "--include", "com.acne.*"]).exits(0);
    assert!(misspelled.stderr.contains("`com.acne.*`"), "{misspelled}");

    let scratch = Scratch::new();
    let inspect_folder =
        |flags: &[&str]| scratch.slotwise().args(["inspect", "."]).args(flags).run();
    inspect_folder(&[]).exits(2);
    inspect_folder(&["--rewritten"]).exits(2);
    inspect_folder(&["--rewritten", "--allow-empty"]).exits(0);
    scratch.write("Cut.class", b"\xCA\xFE\xBA\xBE");
    let damaged = inspect_folder(&["--rewritten"]).exits(2);
    assert_eq!(damaged.stderr.matches("Cut.class").count(), 1, "{damaged}");
}

#[test]
fn the_graph_has_every_kind_of_edge() {
    insta::assert_snapshot!(
        inspect(&["com.acme.Job#run(J)V", "--format", "dot"])
            .exits(0)
            .stdout
    );
    inspect(&["--format", "dot"]).exits(2);
}

#[test]
fn a_miss_suggests_near_names() {
    for (asked, near) in [
        ("Job", "com.acme.Job"),
        ("com.acme.Jobb", "com.acme.Job"),
        ("com.acme.Job.Step", "com.acme.Job$Step"),
        ("com.acme.Job.wide", "com.acme.Job#wide"),
        ("com.acme.Job#wdie", "wide"),
        ("com.acme.Job#run(J)I", "run(J)V"),
    ] {
        let outcome = inspect(&[asked]).exits(2);
        assert!(
            outcome.stderr.contains(&format!("did you mean `{near}`")),
            "{outcome}"
        );
    }
}

#[test]
fn a_class_is_found_whatever_its_file_is_called_and_a_damaged_one_is_named() {
    let scratch = Scratch::new();
    let class =
        std::fs::read(scratch.compile(&[("A.java", "class A {}")]).join("A.class")).unwrap();
    scratch.write("in/Renamed.class", &class);
    scratch.write("in/Cut.class", &class[..40]);
    scratch
        .slotwise()
        .args(["inspect", "in", "A#<init>"])
        .succeed();
    for args in [&["inspect", "in"][..], &["inspect", "in", "Cut"]] {
        let outcome = scratch.slotwise().args(args).run().exits(2);
        assert!(
            outcome
                .stderr
                .contains("Cut.class: the class file is truncated"),
            "{outcome}"
        );
    }
}
