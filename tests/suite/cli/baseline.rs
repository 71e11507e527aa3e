//! Baselines: what they hold, what they survive, and what they must not hide.

use std::fs;

use super::fixture::*;
use crate::support::*;

const WRITE: &str = "lint classes --write-baseline known.json";
const USE: &str = "--baseline known.json";

fn build(scratch: &Scratch, body: &str, debug: &str) {
    let source = scratch.write(
        "App.java",
        format!("class App {{ static void run() {{ {body} }} }}"),
    );
    javac(source, scratch.join("classes"), &[debug]);
}

#[test]
fn the_file_is_sorted_and_holds_no_path_or_line() {
    let scratch = project();
    let mut command = scratch.slotwise();
    command.args(["lint", "--write-baseline", "known.json"]);
    command.arg(scratch.join("classes")).succeed();
    let text = fs::read_to_string(scratch.join("known.json")).unwrap();
    let expected = r#"{
  "version": 1,
  "findings": [
    {"class":"com.acme.Job","method":"grows(Ljava/nio/file/Path;)V","rule":"pinned-after-last-use","variable":"upload","origin":"Files.readAllBytes"},
    {"class":"com.acme.Job","method":"proved()V","rule":"pinned-after-last-use","variable":"payload","origin":"new byte[]"},
    {"class":"com.acme.Job","method":"wide()V","rule":"oversized-frame"}
  ]
}
"#;
    assert_eq!(text, expected);

    // The same classes in another container are the same findings.
    scratch.write(
        "app.jar",
        zip_of("BOOT-INF/classes/com/acme/Job.class", &JOB),
    );
    let outcome = run(&scratch, &format!("lint app.jar {USE} --fail-on note")).exits(0);
    assert_eq!(
        outcome.stderr,
        "No findings in 1 class; 3 in the baseline.\n"
    );
}

#[test]
fn it_survives_moved_lines_new_slots_and_renumbering() {
    let scratch = Scratch::new();
    let known = format!(
        "Runnable lambda = () -> {{ {} }}; new Thread() {{ public void run() {{ {} }} }}; {}",
        leak("a"),
        leak("b"),
        leak("c"),
    );
    build(&scratch, &known, "-g");
    let fingerprints = |scratch| column(scratch, "", "fingerprint");
    let before = fingerprints(&scratch);
    assert_eq!(before.len(), 3);
    run(&scratch, WRITE).exits(0);

    let edited = format!("\n\nRunnable first = () -> {{}}; new Object() {{}};\n{known}");
    build(&scratch, &edited, "-g");
    assert_eq!(column(&scratch, USE, "variable"), [""; 0]);
    assert_eq!(fingerprints(&scratch), before);
}

#[test]
fn a_new_finding_in_the_same_method_is_reported() {
    let scratch = Scratch::new();
    build(&scratch, &leak("old"), "-g");
    run(&scratch, WRITE).exits(0);

    build(&scratch, &(leak("added") + &leak("old")), "-g");
    assert_eq!(column(&scratch, USE, "variable"), ["added"]);

    build(&scratch, &leak("replacement"), "-g");
    let outcome = run(&scratch, &format!("lint classes {USE}")).exits(1);
    assert_has(&outcome.stdout, &["`replacement`"]);
    assert_has(&outcome.stderr, &["1 finding of the baseline"]);
}

#[test]
fn without_names_a_look_alike_is_not_hidden_either() {
    let scratch = Scratch::new();
    build(&scratch, &leak("old"), "-g:none");
    run(&scratch, WRITE).exits(0);
    assert_eq!(findings(&scratch, USE).len(), 0);

    build(&scratch, &(leak("twin") + &leak("old")), "-g:none");
    let fingerprints = column(&scratch, USE, "fingerprint");
    assert_eq!(fingerprints.len(), 2);
    assert_ne!(fingerprints[0], fingerprints[1]);

    build(
        &scratch,
        &leak("larger").replace("8 <<", "80 <<"),
        "-g:none",
    );
    assert_eq!(findings(&scratch, USE).len(), 1);
}

#[test]
fn it_reads_the_same_after_an_editor_saved_it() {
    let scratch = project();
    run(&scratch, WRITE).exits(0);
    let text = fs::read_to_string(scratch.join("known.json")).unwrap();
    let saved = format!(
        "\u{feff}{}",
        text.replace("\",\"", "\",\n\t\"").replace('\n', "\r\n")
    );
    scratch.write("known.json", saved);
    scratch.write("slotwise.toml", "baseline = 'known.json'");
    assert_eq!(findings(&scratch, "").len(), 0);
}

#[test]
fn a_baseline_that_cannot_be_used_is_an_error() {
    let scratch = project();
    let lint = || {
        run(&scratch, &format!("lint classes {USE}"))
            .exits(2)
            .stderr
    };
    assert_has(&lint(), &["known.json", "--write-baseline"]);
    scratch.write("known.json", r#"{"version": 2, "entries": {}}"#);
    assert_has(&lint(), &["version 1, not 2"]);
    scratch.write("known.json", "{\n\"version\": 1,\n<<<<<<< HEAD\n");
    assert_has(&lint(), &["known.json:3:"]);
    scratch.write("known.json", "");
    assert_has(&lint(), &["known.json:1:1:"]);
    scratch.write("known.json", b"\xff\xfe{\0}\0");
    assert_has(&lint(), &["known.json: ", "save it as UTF-8"]);
}

#[test]
fn an_incomplete_lint_leaves_the_baseline_alone() {
    let scratch = project();
    let known = scratch.write("known.json", "earlier");
    run(&scratch, &format!("{WRITE} missing.jar")).exits(2);
    assert_eq!(fs::read_to_string(known).unwrap(), "earlier");
}

#[test]
fn a_jar_is_not_taken_for_the_baseline_to_write() {
    let scratch = project();
    let jar = zip_of("com/acme/Job.class", &JOB);
    let path = scratch.write("app.jar", &jar);
    let outcome = run(&scratch, "lint --write-baseline app.jar classes").exits(2);
    assert_has(&outcome.stderr, &["app.jar", "not overwritten"]);
    assert_eq!(fs::read(path).unwrap(), jar);
}
