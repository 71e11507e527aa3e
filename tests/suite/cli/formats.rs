//! Each output format of `lint`.

use std::process::Command;

use serde_json::json;

use super::fixture::*;
use crate::support::*;

/// Needs escaping in a URI and in an annotation.
const SOURCE: &str = "a b,c/src/main/java/com/acme/Job.java";

fn lint(format: &str) -> Outcome {
    let scratch = project();
    scratch.write("pom.xml", "");
    scratch.write(SOURCE, JOB_SOURCE);
    run(&scratch, &format!("lint classes --format {format}")).exits(1)
}

/// The line of a drawing that labels the first line with this code.
fn label_under<'a>(drawing: &'a str, code: &str) -> &'a str {
    let mut lines = drawing.lines().skip_while(|line| !line.ends_with(code));
    lines
        .nth(2)
        .unwrap_or_else(|| panic!("no `{code}` in:\n{drawing}"))
}

#[test]
fn human_on_source() {
    let outcome = lint("human");
    let title = "error[pinned-after-last-use] in com.acme.Job.proved";
    let facts = [
        "`payload`, in slot 0",
        "8.0 MiB",
        "null after line 8",
        "`slotwise rewrite` fixes",
    ];
    assert_has(&outcome.stdout, &[title, &format!("[{SOURCE}:7:9]")]);
    assert_has(&outcome.stdout, &facts);
    assert_has(
        label_under(&outcome.stdout, "sink += payload.length;"),
        &["last use"],
    );
    assert_has(
        label_under(&outcome.stdout, "Thread.sleep(60_000);"),
        &["still held"],
    );
    assert_has(
        &outcome.stdout,
        &[
            "@SuppressSlotwise(\"pinned-after-last-use\")",
            "com.acme.Job#proved",
        ],
    );
    assert!(!outcome.stdout.contains("Job.wide"));
    assert_eq!(
        outcome.stderr,
        "1 error, 1 warning, 1 note in 1 class. Add --show-notes to see the notes.\n"
    );
}

#[test]
fn the_worst_comes_first_and_notes_on_request() {
    let outcome = lint("github --show-notes --rule oversized-frame=warning --rule pinned-*=note");
    let commands = outcome
        .stdout
        .lines()
        .map(|it| it.split(' ').next().unwrap());
    assert_eq!(
        Vec::from_iter(commands),
        ["::warning", "::notice", "::notice"]
    );
}

#[test]
fn human_on_bytecode() {
    let drawing = run(&project(), "lint classes --include *#proved").stdout;
    assert_has(&drawing, &[&format!("[bytecode in {JOB_CLASS}]")]);
    assert_has(
        label_under(&drawing, "8: aload_0"),
        &["last use", "(line 8)"],
    );
    assert_has(
        label_under(&drawing, "Thread.sleep(J)V"),
        &["still held", "(line 9)"],
    );
}

#[test]
fn human_leaves_out_the_lines_between_distant_marks() {
    let scratch = Scratch::new();
    let filler = "// filler\n".repeat(100);
    let body = leak("data").replace("; ", &format!(";\n{filler}"));
    let source = format!("{filler}{filler}class App {{ void run() {{ {body} }} }}");
    scratch.compile(&[("App.java", &source)]);
    let drawing = run(&scratch, "lint classes").exits(1).stdout;
    assert_eq!(drawing.matches("// filler").count(), 5, "{drawing}");
}

#[test]
fn json_has_every_field_and_null_for_the_unknown() {
    let report = lint("json").json();
    let fields = |index: usize| {
        let names = [
            "rule",
            "severity",
            "class",
            "method",
            "descriptor",
            "slot",
            "variable",
            "bytes",
        ];
        json!(names.map(|name| report["findings"][index].get(name).unwrap()))
    };
    let (rule, class) = ("pinned-after-last-use", "com.acme.Job");
    let bytes = report["findings"][0]["bytes"].as_u64().unwrap();
    assert!((8 << 20..=(8 << 20) + 16).contains(&bytes), "{bytes}");
    assert_eq!(
        fields(0),
        json!([rule, "error", class, "proved", "()V", 0, "payload", bytes])
    );
    let descriptor = "(Ljava/nio/file/Path;)V";
    assert_eq!(
        fields(1),
        json!([
            rule, "warning", class, "grows", descriptor, 1, "upload", null
        ])
    );
    assert_eq!(report["findings"][0]["line"], 7);
    assert_eq!(report["findings"][0]["source"], SOURCE);
    assert_eq!(report["findings"][0]["input"], JOB_CLASS);
}

#[test]
fn sarif_has_relative_paths_fingerprints_and_help() {
    let log = lint("sarif").json();
    let run = &log["runs"][0];
    let result = &run["results"][0];
    let location = &result["locations"][0]["physicalLocation"];
    assert_eq!(
        location["artifactLocation"]["uri"],
        "a%20b%2Cc/src/main/java/com/acme/Job.java"
    );
    assert_eq!(location["region"]["startLine"], 7);
    assert_eq!(result["level"], "error");
    assert_eq!(
        result["partialFingerprints"]["slotwise/v1"]
            .as_str()
            .unwrap()
            .len(),
        32
    );
    let rule = &run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
    assert_eq!(rule["id"], result["ruleId"]);
    assert_has(
        rule["help"]["markdown"].as_str().unwrap(),
        &["# pinned-after-last-use"],
    );
}

/// The start line and the line hash of each result.
fn alerts(scratch: &Scratch) -> Vec<(u64, String)> {
    let log = run(scratch, "lint classes --format sarif").exits(1).json();
    let alert = |result: &serde_json::Value| {
        let line = &result["locations"][0]["physicalLocation"]["region"]["startLine"];
        let hash = &result["partialFingerprints"]["primaryLocationLineHash"];
        (line.as_u64().unwrap(), hash.as_str().unwrap().to_owned())
    };
    list(&log["runs"][0], "results").iter().map(alert).collect()
}

#[test]
fn sarif_has_the_line_hash_that_githubs_action_computes() {
    let scratch = Scratch::new();
    let source = format!("class App {{ void run() {{\n\n{} }} }}", leak("data"));
    scratch.compile(&[("App.java", &source)]);
    // The hashes are those of the action's own tests, for the third line of these texts.
    for (text, hash) in [
        (" a\r\nb\r\n  \t\tc\r\n d".to_owned(), "180aee12dab6264:1"),
        (
            "Lorem ipsum dolor sit amet.\n".repeat(10),
            "a7f2ff13bc495cf2:3",
        ),
    ] {
        scratch.write("src/App.java", text);
        assert_eq!(alerts(&scratch), [(3, hash.to_owned())]);
    }
}

#[test]
fn sarif_keeps_findings_apart_on_one_line_and_without_lines() {
    let scratch = Scratch::new();
    let source = format!(
        "\nclass App {{ void run() {{ {} {} }} }}",
        leak("a"),
        leak("b")
    );
    let source = scratch.write("src/App.java", source);
    for (debug, line) in [("-g", 2), ("-g:none", 1)] {
        javac(&source, scratch.join("classes"), &[debug]);
        let [first, second] = alerts(&scratch).try_into().unwrap();
        assert_eq!([first.0, second.0], [line, line]);
        assert_ne!(first.1, second.1);
    }
}

#[test]
fn sarif_validates_against_the_official_schema() {
    let scratch = project();
    let without_lines = renamed(&JOB, "LineNumberTable", "Ignored");
    scratch.write(
        "classes/Odd.class",
        renamed(&without_lines, "com/acme/Job", "a b/{0}\u{1b}é"),
    );
    scratch.write("classes/Cut.class", &JOB[..20]);
    let validate = |log: &str| {
        let mut validator = Command::new("/usr/bin/python3");
        validator.args(["-m", "jsonschema", "--instance"]);
        validator.arg(scratch.write("log.sarif", log));
        validator.arg(input("sarif-schema-2.1.0.json")).run()
    };
    let log = run(&scratch, "lint classes --format sarif").exits(2);
    assert_eq!(
        log.json()["runs"][0]["results"].as_array().unwrap().len(),
        6
    );
    assert_eq!(
        log.json()["runs"][0]["invocations"][0]["executionSuccessful"],
        false
    );
    validate(&log.stdout).exits(0);
    validate(&log.stdout.replace("\"error\"", "\"fatal\"")).exits(1);
}

#[test]
fn github_gets_one_command_for_each_finding() {
    let outcome = lint("github");
    let commands: Vec<_> = outcome
        .stdout
        .lines()
        .map(|line| line.split(' ').next().unwrap())
        .collect();
    assert_eq!(commands, ["::error", "::warning"]);
    let start = "::error file=a b%2Cc/src/main/java/com/acme/Job.java,line=7,\
        title=slotwise pinned-after-last-use::com.acme.Job.proved: ";
    assert!(outcome.stdout.starts_with(start), "{outcome}");
}

#[test]
fn gitlab_gets_the_fields_that_it_requires() {
    let issues = lint("gitlab --show-notes").json();
    let issue = &issues[0];
    assert_eq!(issue["check_name"], "pinned-after-last-use");
    assert_eq!(
        issue["location"],
        json!({ "path": SOURCE, "lines": { "begin": 7 } })
    );
    assert_has(issue["description"].as_str().unwrap(), &["payload"]);
    assert_ne!(issue["fingerprint"], issues[1]["fingerprint"]);
    assert_eq!(
        [0, 1, 2].map(|at| &issues[at]["severity"]),
        ["critical", "major", "info"]
    );
}

#[test]
fn a_clean_run_is_still_a_valid_report() {
    let scratch = project();
    let clean = |format| {
        run(
            &scratch,
            &format!("lint classes --exclude * --format {format}"),
        )
        .exits(0)
    };
    assert_eq!(clean("json").json()["findings"], json!([]));
    assert_eq!(clean("sarif").json()["runs"][0]["results"], json!([]));
    assert_eq!(clean("gitlab").json(), json!([]));
    assert_eq!(clean("github").stdout, "");
    assert_eq!(clean("human").stdout, "");
}
