//! `lint --report`: files beside the console's output.

use std::fs;

use serde_json::{Value, json};

use super::fixture::*;
use crate::support::*;

fn read(scratch: &Scratch, name: &str) -> String {
    fs::read_to_string(scratch.join(name)).unwrap()
}

fn read_json(scratch: &Scratch, name: &str) -> Value {
    serde_json::from_str(&read(scratch, name)).unwrap()
}

#[test]
fn each_file_holds_what_its_format_prints_and_the_console_is_unchanged() {
    let scratch = project();
    let formats = ["human", "json", "sarif", "github", "gitlab"];
    let flags = formats
        .map(|it| format!("--report {it}=new/a=b/{it}"))
        .join(" ");
    let plain = run(&scratch, "lint classes --color always").exits(1);
    let with_reports = run(&scratch, &format!("lint classes --color always {flags}")).exits(1);
    assert_eq!(with_reports.stdout, plain.stdout);
    assert_eq!(with_reports.stderr, plain.stderr);
    for format in formats {
        let alone = run(&scratch, &format!("lint classes --format {format}")).exits(1);
        let summary = if format == "human" { &alone.stderr } else { "" };
        assert_eq!(
            read(&scratch, &format!("new/a=b/{format}")),
            alone.stdout.clone() + summary
        );
    }
    assert_eq!(fs::read_dir(scratch.join("new/a=b")).unwrap().count(), 5);
}

#[test]
fn a_clean_run_replaces_the_last_report() {
    let scratch = project();
    run(&scratch, "lint classes --report json=out.json").exits(1);
    run(
        &scratch,
        "lint classes --disable all --report json=out.json",
    )
    .exits(0);
    assert_eq!(read_json(&scratch, "out.json")["findings"], json!([]));
}

#[test]
fn a_failed_run_says_why_in_its_reports() {
    let scratch = project();
    scratch.write("bad.toml", "xss = 'big'");
    scratch.write("bad.json", "<<<<<<<");
    for (flags, culprit, findings) in [
        ("missing.jar", "missing.jar", 3),
        ("--config bad.toml", "bad.toml:1:7", 0),
        ("--baseline none.json", "none.json", 0),
        ("--write-baseline bad.json", "bad.json:1:1", 0),
    ] {
        let reports = "--report json=out.json --report human=out.txt";
        run(&scratch, &format!("lint classes {flags} {reports}")).exits(2);
        let report = read_json(&scratch, "out.json");
        assert_eq!(report["problems"][0]["location"], culprit);
        assert_eq!(list(&report, "findings").len(), findings);
        assert_has(
            &read(&scratch, "out.txt"),
            &[&format!("error: {culprit}: ")],
        );
    }
}

#[test]
fn a_report_that_cannot_be_written_fails_the_run_but_hides_nothing() {
    let scratch = project();
    let reports = "--report json=classes/com --report sarif=out.sarif";
    let outcome = run(&scratch, &format!("lint classes {reports}")).exits(2);
    assert_has(&outcome.stderr, &["classes/com: cannot write the report"]);
    assert_has(&outcome.stdout, &["Job.proved"]);
    assert_eq!(read_json(&scratch, "out.sarif")["version"], "2.1.0");
}

#[test]
fn a_report_replaces_no_other_file_of_the_run() {
    let scratch = project();
    for arguments in [
        format!("{JOB_CLASS} --report json=./{JOB_CLASS}"),
        "classes --write-baseline out --report json=out".to_owned(),
        "classes --report json=out --report sarif=out".to_owned(),
    ] {
        let outcome = run(&scratch, &format!("lint {arguments}")).exits(2);
        assert_has(&outcome.stderr, &["a file of its own"]);
    }
    assert_eq!(fs::read(scratch.join(JOB_CLASS)).unwrap(), *JOB);
}

#[test]
fn a_malformed_value_is_shown_the_right_form() {
    for value in ["out.json", "json", "json=", "xml=out.xml"] {
        let outcome = run(&project(), &format!("lint classes --report {value}")).exits(2);
        assert_has(&outcome.stderr, &["write FORMAT=FILE"]);
    }
}
