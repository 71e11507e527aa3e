//! One baseline for several modules, each of which is linted by itself.

use std::fs;
use std::process::Stdio;

use super::fixture::*;
use crate::support::*;

/// Puts a class `NAME.Job`, with three findings, in the folder `NAME`.
fn add_module(scratch: &Scratch, name: &str) {
    let class = renamed(&JOB, "com/acme/Job", &format!("{name}/Job"));
    scratch.write(format!("{name}/{name}/Job.class"), class);
}

/// The modules `api` and `web`, with all their findings in the baseline.
fn modules() -> Scratch {
    let scratch = Scratch::new();
    for name in ["api", "web"] {
        add_module(&scratch, name);
        renew(&scratch, name);
    }
    scratch
}

#[track_caller]
fn renew(scratch: &Scratch, arguments: &str) -> String {
    run(
        scratch,
        &format!("lint {arguments} --write-baseline known.json"),
    )
    .exits(0);
    known(scratch)
}

fn known(scratch: &Scratch) -> String {
    fs::read_to_string(scratch.join("known.json")).unwrap()
}

fn entries(baseline: &str) -> usize {
    baseline.matches("\"rule\"").count()
}

#[test]
fn modules_one_by_one_make_the_same_file_as_all_at_once() {
    let scratch = modules();
    let merged = known(&scratch);
    assert_eq!(entries(&merged), 6);
    fs::remove_file(scratch.join("known.json")).unwrap();
    assert_eq!(renew(&scratch, "api web"), merged);
}

#[test]
fn what_was_not_linted_is_neither_dropped_nor_nagged_about() {
    let scratch = modules();
    let whole = known(&scratch);
    for part in [
        "api",
        "api --classpath web",
        "api web --include web.*",
        "api web --exclude web.*",
        "api web --include *#grows",
        "api web --exclude api.Job#proved",
        "api web --disable oversized-frame",
        "unbuilt --allow-empty",
    ] {
        let lint = run(&scratch, &format!("lint {part} --baseline known.json")).exits(0);
        assert!(!lint.stderr.contains("note:"), "{lint}");
        assert_eq!(renew(&scratch, part), whole, "{part}");
    }
}

#[test]
fn a_module_drops_its_own_fixed_findings() {
    let scratch = modules();
    let class = fs::read(scratch.join("api/api/Job.class")).unwrap();
    scratch.write("api/api/Job.class", renamed(&class, "proved", "proven"));
    let part = "api --exclude *#proven";
    let lint = run(&scratch, &format!("lint {part} --baseline known.json")).exits(0);
    assert_has(&lint.stderr, &["1 finding of the baseline did not occur"]);
    let renewed = renew(&scratch, part);
    assert_eq!(entries(&renewed), 5);
    assert_has(&renewed, &[r#""class":"web.Job","method":"proved()V""#]);
}

#[test]
fn anonymous_classes_and_lambdas_follow_the_method_around_them() {
    let scratch = Scratch::new();
    let build = |body: &str| {
        let inner = format!(
            "Runnable it = () -> {{ {body} }}; new Thread() {{ public void run() {{ {body} }} }};"
        );
        let source = format!("package a; class App {{ void start() {{ {inner} }} }}");
        scratch.compile(&[("a/App.java", &source)]);
    };
    build(&leak("data"));
    assert_eq!(entries(&renew(&scratch, "classes")), 2);
    build("");
    assert_eq!(
        entries(&renew(&scratch, "classes --exclude a.App#start")),
        2
    );
    assert_eq!(entries(&renew(&scratch, "classes/a/App.class")), 1);
    assert_eq!(entries(&renew(&scratch, "classes")), 0);
}

#[test]
fn pruning_drops_all_that_the_run_did_not_find_unless_it_had_no_classes() {
    let scratch = modules();
    let unbuilt = renew(&scratch, "unbuilt --allow-empty --prune-baseline");
    assert_eq!(entries(&unbuilt), 6);
    let pruned = renew(&scratch, "api --disable oversized-frame --prune-baseline");
    assert_eq!(entries(&pruned), 2);
    assert!(!pruned.contains("web.Job"), "{pruned}");
    let alone = run(&scratch, "lint api --prune-baseline").exits(2);
    assert_has(&alone.stderr, &["--write-baseline"]);
}

#[test]
fn modules_that_renew_at_once_lose_nothing_and_leave_no_other_file() {
    let scratch = Scratch::new();
    let names = Vec::from_iter((0..16).map(|number| format!("module{number}")));
    names.iter().for_each(|name| add_module(&scratch, name));
    let start = |name: &String| {
        let mut command = scratch.slotwise();
        command.args(["lint", name, "--write-baseline", "config/known.json"]);
        command.stderr(Stdio::null()).spawn().unwrap()
    };
    for mut process in Vec::from_iter(names.iter().map(start)) {
        assert!(process.wait().unwrap().success());
    }
    let merged = fs::read_to_string(scratch.join("config/known.json")).unwrap();
    assert_eq!(entries(&merged), 3 * names.len());
    assert_eq!(fs::read_dir(scratch.join("config")).unwrap().count(), 1);
}

#[test]
fn only_a_baseline_or_a_blank_file_is_overwritten() {
    let scratch = modules();
    let conflict = known(&scratch).replacen("    {", "<<<<<<< HEAD\n    {", 1);
    for text in [&conflict, "<project/>", "{}", r#"{"version": 2}"#] {
        scratch.write("known.json", text);
        for flag in ["", "--prune-baseline"] {
            let outcome = run(
                &scratch,
                &format!("lint api --write-baseline known.json {flag}"),
            );
            assert_has(
                &outcome.exits(2).stderr,
                &["known.json:", "not overwritten"],
            );
            assert_eq!(known(&scratch), text);
        }
    }
    scratch.write("known.json", "\n");
    assert_eq!(entries(&renew(&scratch, "api")), 3);
}

#[test]
fn an_old_baseline_keeps_every_line_when_a_module_joins_it() {
    let scratch = Scratch::new();
    let old = fs::read_to_string(repository("tests/suite/cli/stored/baseline.json")).unwrap();
    scratch.write("known.json", &old);
    add_module(&scratch, "api");
    let renewed = renew(&scratch, "api");
    let others = renewed
        .split_inclusive('\n')
        .filter(|it| !it.contains("api.Job"));
    assert_eq!(String::from_iter(others), old);
    assert_eq!(entries(&renewed), entries(&old) + 3);
}
