//! What slotwise says to a miswritten pattern or setting, and which spellings it lets pass.

use super::fixture::*;
use crate::support::*;

/// The notices of a lint, which must end as it does without the mistake.
#[track_caller]
fn notices(scratch: &Scratch, arguments: &str) -> Vec<String> {
    let outcome = run(scratch, &format!("lint --fail-on never {arguments}")).exits(0);
    let lines = outcome
        .stderr
        .lines()
        .filter_map(|it| it.strip_prefix("note: "));
    lines.map(str::to_owned).collect()
}

#[test]
fn a_pattern_that_fits_nothing_gets_a_notice_under_every_key() {
    let scratch = project();
    let patterns = "include = ['com.*', 'org.*']
        exclude = ['com.acme.Job#wide', 'com.acme.Job#wied']
        [[suppress]]\npattern = 'com.acme.Jbo'
        [[suppress]]\npattern = '*#grows(I)V'
        [[suppress]]\npattern = '*#proved()V'";
    scratch.write("slotwise.toml", patterns);
    let expected = [
        "no class fits the include pattern `org.*`",
        "no method fits the exclude pattern `com.acme.Job#wied`",
        "no class fits the [[suppress]] pattern `com.acme.Jbo`",
        "no method fits the [[suppress]] pattern `*#grows(I)V`; did you mean `*#grows`?",
    ];
    assert_eq!(notices(&scratch, "classes"), expected);
    assert_has(
        &run(&scratch, "rewrite classes -o out").exits(0).stderr,
        &expected,
    );
}

#[test]
fn a_miswritten_pattern_is_shown_the_right_form() {
    let scratch = project();
    scratch.write(
        "classes/com/acme/Job$Step.class",
        renamed(&JOB, "com/acme/Job", "com/acme/Job$Step"),
    );
    for (pattern, fault, advice) in [
        ("Job", "no class", "`*.Job`?"),
        ("com.acme", "no class", "`com.acme.*`?"),
        ("com.acme.Job.wide", "no class", "`com.acme.Job#wide`?"),
        ("com.acme.Job.Step", "no class", "`com.acme.Job$Step`?"),
        ("com.acme.Job::wide", "malformed", "`com.acme.Job#wide`?"),
        (
            "com.acme.Job#grows(Path)",
            "malformed",
            "`com.acme.Job#grows`?",
        ),
        ("com/acme/Job.java", "malformed", "`com/acme/Job`?"),
        (r"com\.acme\..*", "malformed", "`com.acme.*`?"),
        (".*Job", "malformed", "`*Job`?"),
        ("(Job|Task)", "malformed", "write CLASS, CLASS#METHOD"),
    ] {
        let [notice] = notices(&scratch, &format!("classes --exclude {pattern}"))
            .try_into()
            .unwrap();
        assert_has(&notice, &[pattern, fault, advice]);
    }
}

#[test]
fn a_pattern_for_another_module_on_the_classpath_gets_no_notice() {
    let scratch = project();
    scratch.write(
        "api.jar",
        zip_of("api/Job.class", &renamed(&JOB, "com/acme/Job", "api/Job")),
    );
    let patterns = "--exclude api.*,api.Job#wide,api.Job#wied";
    assert_eq!(notices(&scratch, &format!("classes {patterns}")).len(), 3);
    assert_eq!(
        notices(&scratch, &format!("classes {patterns} --classpath api.jar")),
        ["no method fits the exclude pattern `api.Job#wied`"]
    );
    assert_eq!(
        notices(&scratch, &format!("unbuilt --allow-empty {patterns}")),
        [""; 0]
    );
}

#[test]
fn a_pattern_fits_although_the_path_starts_inside_the_package() {
    let scratch = project();
    let mut command = scratch.slotwise();
    command.current_dir(scratch.join("classes/com/acme"));
    let outcome = command
        .args(["lint", ".", "--exclude", "com.acme.Job"])
        .succeed();
    assert_eq!(outcome.stderr, "No findings in 1 class.\n");
}

#[test]
fn a_miswritten_setting_is_shown_the_right_form() {
    let scratch = project();
    let suppress = "write [[suppress]], with double brackets";
    let rules = "write [rules], and under it a line for each rule";
    for (text, advice) in [
        (
            "[rules]\ndead-store = false",
            r#"write dead-store = "off";"#,
        ),
        ("[rules]\ndead-store = true", r#"write dead-store = "on";"#),
        (
            "[rules]\ndead_store = 'warning'",
            r#"write dead-store = "warning";"#,
        ),
        (
            "[rules]\ndead-store = warning",
            r#"write dead-store = "warning";"#,
        ),
        (
            "dead-store = false",
            r#"write dead-store = "off" under [rules]"#,
        ),
        (
            "[rules.dead-store]\nlevel = 'off'",
            r#"write dead-store = "off" under [rules]"#,
        ),
        ("[rules]\n'pinned-*' = 'off'", rules),
        ("rule = false", rules),
        ("rules = ['dead-store']", rules),
        ("disable = ['dead-store']", rules),
        ("[[rules]]\ndead-store = 'off'", rules),
        ("[suppress]\npattern = 'Job'", suppress),
        ("[[suppressions]]\npattern = 'Job'", suppress),
        ("suppress = ['Job']", suppress),
        ("[[suppress]]\nreason = 'none'", suppress),
        ("[[suppress]]\nclass = 'Job'", "write pattern = \""),
        ("[[suppress]]\npattern = ['Job']", "write pattern = \""),
        (
            "[[suppress]]\npattern = 'Job'\nrule = 'dead-store'",
            "write rules = [\"",
        ),
        (
            "[[suppress]]\npattern = 'Job'\nrules = 'dead-store'",
            "write rules = [\"",
        ),
        ("exclude = 'com.acme.*'", "write exclude = [\""),
        ("excludes = []", "write exclude = [\""),
        ("exclude = [\n  'a.*',\n  b\n]", "write exclude = [\""),
        ("xss = '1m'\nxss = '2m'", "give each key and [table] once"),
        ("threshold = 4m", r#"write threshold = "4m""#),
        ("threshold: '4m'", r#"write threshold = "4m""#),
        ("failOn = 'error'", r#"write fail-on = "error""#),
        (
            "fail-on = 'fatal'",
            "not one of note, warning, error, never",
        ),
        ("allow-empty = 'true'", "write allow-empty = true"),
        ("[rules]\nthreshold = '4m'", "above the first [table]"),
        (
            "reuse-params = true",
            "write reuse-params = true under [rewrite]",
        ),
        (r#"classpath = ["C:\lib\a.jar"]"#, "with / in paths"),
    ] {
        scratch.write("slotwise.toml", text);
        assert_has(&run(&scratch, "lint classes").exits(2).stderr, &[advice]);
    }
}

#[test]
fn values_are_read_whatever_their_case() {
    let scratch = project();
    let levels =
        "fail-on = 'ERROR'\n[rules]\nPinned-After-Last-Use = 'Warn'\noversized-frame = 'OFF'";
    scratch.write("slotwise.toml", levels);
    assert_eq!(column(&scratch, "", "severity"), ["warning", "warning"]);
    run(&scratch, "lint classes").exits(0);
    let flags =
        "--fail-on NOTE --format JSON --color NEVER --rule PINNED-*=Note --report SARIF=out";
    let report = run(&scratch, &format!("lint classes {flags}"))
        .exits(1)
        .json();
    assert_eq!(report["findings"][0]["severity"], "note");
    for command in ["audit", "inspect", "rewrite -o copy"] {
        let report = run(&scratch, &format!("{command} classes --format Json")).exits(0);
        assert!(report.json().is_object());
    }
    assert_has(
        &run(&scratch, "explain DEAD-STORE").exits(0).stdout,
        &["# dead-store"],
    );
}
