//! Exit statuses, and what becomes of missing, odd, newer and damaged input.

use std::fs;

use super::fixture::*;
use crate::support::*;

#[test]
fn errors_and_warnings_fail_and_notes_do_not() {
    let scratch = project();
    for (method, flags, status) in [
        ("proved", "", 1),
        ("grows", "", 1),
        ("wide", "--show-notes", 0),
        ("wide", "--fail-on note", 1),
        ("grows", "--fail-on error", 0),
        ("proved", "--fail-on error", 1),
        ("proved", "--fail-on never", 0),
    ] {
        let outcome = run(
            &scratch,
            &format!("lint classes --include *#{method} {flags}"),
        );
        assert_has(&outcome.exits(status).stdout, &[&format!("Job.{method}")]);
    }
}

#[test]
fn wrong_usage_exits_with_2() {
    let scratch = project();
    for arguments in [
        "",
        "lint",
        "lint classes --format xml",
        "lint classes --jobs 0",
        "lint classes --threshold big",
        "lint classes --disable no-such-rule",
        "lint classes --rule dead-store=loud",
        "rewrite classes",
        "rewrite classes --check --in-place",
    ] {
        assert_eq!(run(&scratch, arguments).exits(2).stdout, "");
    }
}

#[test]
fn a_path_that_cannot_be_read_is_named() {
    let scratch = project();
    scratch.write("notes.txt", "not a class");
    for path in ["missing.jar", "notes.txt"] {
        for command in ["lint", "rewrite --check"] {
            let outcome = run(&scratch, &format!("{command} {path}")).exits(2);
            assert_has(&outcome.stderr, &[&format!("error: {path}: ")]);
        }
    }
}

#[test]
fn a_path_without_classes_suggests_building_first() {
    let scratch = project();
    fs::create_dir(scratch.join("empty")).unwrap();
    scratch.write("resources.jar", zip_of("logo.png", b""));
    for arguments in [
        "lint empty",
        "lint resources.jar",
        "lint classes empty",
        "rewrite --check empty",
    ] {
        let outcome = run(&scratch, arguments).exits(2);
        assert_has(
            &outcome.stderr,
            &["build the project first", "--allow-empty"],
        );
    }
    run(&scratch, "lint empty --allow-empty").exits(0);
    run(&scratch, "rewrite --check empty --allow-empty").exits(0);
    let among_others = run(&scratch, "lint classes resources.jar").exits(1);
    assert_has(&among_others.stderr, &["note: resources.jar: no classes"]);
}

#[test]
fn a_damaged_class_hides_no_finding_but_exits_with_2() {
    let scratch = project();
    scratch.write("classes/Cut.class", &JOB[..JOB.len() / 2]);
    let outcome = run(&scratch, "lint classes --format json --fail-on never").exits(2);
    let report = outcome.json();
    assert_eq!(report["findings"].as_array().unwrap().len(), 3);
    assert_eq!(report["problems"].as_array().unwrap().len(), 1);
    assert_eq!(report["problems"][0]["location"], "classes/Cut.class");
    assert_has(
        &outcome.stderr,
        &["error: classes/Cut.class: ", "truncated"],
    );
}

#[test]
fn the_summary_does_not_pass_an_unread_class_for_a_clean_one() {
    let scratch = project();
    scratch.write("classes/Cut.class", &JOB[..JOB.len() / 2]);
    for command in ["lint", "audit"] {
        let alone = run(&scratch, &format!("{command} classes/Cut.class")).exits(2);
        assert!(
            alone.stdout.is_empty() && !alone.stderr.contains("in 1 class"),
            "{alone}"
        );
        let among_others = run(&scratch, &format!("{command} classes")).exits(2);
        let summary = "1 error, 1 warning, 1 note so far; 1 problem left the job incomplete.";
        assert_has(&among_others.stderr, &[summary]);
    }
}

#[test]
fn a_damaged_class_can_be_excluded() {
    let scratch = project();
    scratch.write("classes/lib.jar", zip_of("org/old/Cut.class", &JOB[..40]));
    run(&scratch, "lint classes --exclude org.other.*").exits(2);
    run(&scratch, "lint classes --exclude org.old.Cut").exits(1);
    run(&scratch, "rewrite classes -o out --exclude org.old.*").exits(0);
}

#[test]
fn an_include_pattern_that_fits_nothing_is_pointed_out() {
    let flags = "--include com.acme.Job#wide --include com.acne.* --include *Job#wied";
    let outcome = run(&project(), &format!("lint classes {flags}")).exits(0);
    assert_eq!(outcome.stderr.matches("include pattern").count(), 2);
    assert_has(
        &outcome.stderr,
        &[
            "`com.acne.*`",
            "no method fits the include pattern `*Job#wied`",
        ],
    );
}

#[test]
fn newer_classes_are_linted_as_far_as_they_can_be_read_with_one_notice() {
    let scratch = Scratch::new();
    let mut newer = JOB.clone();
    newer[7] = 99;
    scratch.write(JOB_CLASS, &newer);
    let first_constant_tag = 10;
    newer[first_constant_tag] = 42;
    scratch.write("classes/Unreadable.class", &newer);
    let outcome = run(&scratch, "lint classes --format json").exits(1);
    assert_eq!(outcome.json()["findings"].as_array().unwrap().len(), 3);
    assert_eq!(outcome.stderr.matches("newer than").count(), 1, "{outcome}");
    assert_has(&outcome.stderr, &["note: 2 classes"]);
}

#[test]
fn odd_but_valid_classes_are_read() {
    for class in files_below(repository("corpus/classes/valid"), "class") {
        let report = slotwise()
            .args(["lint", "--format", "json"])
            .arg(&class)
            .succeed();
        assert_eq!(report.json()["summary"]["classes"], 1, "{report}");
        let rewritten = slotwise().args(["rewrite", "--check"]).arg(&class).run();
        assert!(matches!(rewritten.status, Some(0 | 1)), "{rewritten}");
    }
}

#[test]
fn future_classes_are_copied_unchanged() {
    let (future, scratch) = (repository("corpus/classes/future"), Scratch::new());
    slotwise().arg("lint").arg(&future).succeed();
    let outcome = (scratch
        .slotwise()
        .args(["rewrite", "-o", "out"])
        .arg(&future))
    .succeed();
    assert_eq!(outcome.stderr.matches("newer than").count(), 1, "{outcome}");
    for class in files_below(future, "class") {
        let copy = scratch.join("out").join(class.file_name().unwrap());
        assert_eq!(fs::read(copy).unwrap(), fs::read(class).unwrap());
    }
}

#[test]
fn malformed_classes_crash_nothing() {
    for class in files_below(repository("corpus/classes/malformed"), "class") {
        for command in [
            &["lint", "--report-unused-suppressions"],
            &["rewrite", "--check"],
        ] {
            let outcome = slotwise().args(command).arg(&class).run();
            assert!(matches!(outcome.status, Some(0..=2)), "{outcome}");
            let name = class.file_name().unwrap().to_str().unwrap();
            assert!(
                outcome.status != Some(2) || outcome.stderr.contains(name),
                "{outcome}"
            );
        }
    }
    let switch = repository("corpus/classes/malformed/huge-lookupswitch.class");
    slotwise().arg("lint").arg(switch).run().exits(2);
}

#[test]
fn the_number_of_threads_changes_no_output() {
    let lint = |jobs| {
        let flags = [
            "lint",
            "--format",
            "json",
            "--enable",
            "all",
            "--fail-on",
            "note",
        ];
        let mut command = slotwise();
        command
            .args(flags)
            .args(["--jobs", jobs])
            .arg(input("jars/guava.jar"));
        command.run().exits(1).stdout
    };
    assert_eq!(lint("1"), lint("5"));
}
