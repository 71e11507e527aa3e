//! From an `OutOfMemoryError` to the variable, and from the advice to a run that finishes.

use std::path::Path;

use super::dumps::{audit_with, culprits, tool};
use super::{assert_near, program};
use crate::support::*;

const READINGS: u64 = 4_000_000;
const LAST_USE: &str = "long peak = Arrays.stream(readings).max().orElse(0);";

/// Leaves java.hprof in the scratch folder if the heap is too small.
fn survey(scratch: &Scratch, classes: &Path) -> Outcome {
    let mut java = tool("java");
    java.args([
        "-Xmx64m",
        "-XX:+UseG1GC",
        "-XX:+HeapDumpOnOutOfMemoryError",
        "-XX:HeapDumpPath=java.hprof",
    ]);
    java.current_dir(scratch.path()).arg("-cp").arg(classes);
    java.args(["Survey", &READINGS.to_string()]).run()
}

fn die(source: &str, javac_flag: &str) -> Scratch {
    let scratch = Scratch::new();
    javac(
        scratch.write("src/Survey.java", source),
        scratch.join("classes"),
        &[javac_flag],
    );
    let death = survey(&scratch, &scratch.join("classes")).exits(1);
    assert!(death.stderr.contains("OutOfMemoryError"), "{death}");
    scratch
}

#[test]
fn the_dead_local_is_found_and_the_advice_cures_it() {
    let source = program("Survey");
    let scratch = die(&source, "-g");
    let (classes, dump) = (scratch.join("classes"), scratch.join("java.hprof"));
    let report = audit_with(&classes, &dump, &["--xmx", "64m"])
        .exits(1)
        .json();

    // `palette` has the same type, and is live.
    let [finding] = culprits(&report)[..] else {
        panic!("{report:#}")
    };
    assert_eq!(finding, &report["findings"][0]);
    assert_eq!(
        [
            &finding["variable"],
            &finding["thread"],
            &finding["severity"]
        ],
        ["readings", "main", "error"]
    );
    assert_near(&finding["bytes"], READINGS * 8);
    assert!((finding["heap_share"].as_f64().unwrap() - 0.477).abs() < 0.001);
    assert_eq!(
        list(&report, "findings")
            .iter()
            .filter(|it| it["variable"] == "readings")
            .count(),
        1
    );
    assert_near(&report["heap"]["live_bytes"], READINGS);

    let advice = finding["fix"]["advice"].as_str().unwrap();
    let line = advice
        .strip_prefix("Set `readings` to null after line ")
        .expect(advice);
    let line: usize = line.split([';', ',']).next().unwrap().parse().unwrap();
    let mut lines: Vec<_> = source.lines().collect();
    lines.insert(line, "readings = null;");
    let fixed = Scratch::new();
    let fixed_classes = fixed.compile(&[("Survey.java", &lines.join("\n"))]);
    assert!(
        survey(&fixed, &fixed_classes)
            .exits(0)
            .stdout
            .contains("drew")
    );

    // The fixed build is not the one that was dumped.
    let stale = audit_with(&fixed_classes, &dump, &[]).exits(2);
    assert!(
        stale
            .stderr
            .contains("does not match the heap dump: Survey."),
        "{stale}"
    );
    assert!(culprits(&stale.json()).is_empty());
    let foreign = audit_with(&repository("corpus/demo.jar"), &dump, &[]).exits(2);
    assert!(
        foreign.stderr.contains("had loaded none of them"),
        "{foreign}"
    );
}

#[test]
fn without_debug_information_the_slot_is_found() {
    let scratch = die(&program("Survey"), "-g:none");
    let report = audit_with(&scratch.join("classes"), &scratch.join("java.hprof"), &[])
        .exits(1)
        .json();
    let [finding] = culprits(&report)[..] else {
        panic!("{report:#}")
    };
    assert_eq!(finding["slot"], 3);
    assert_near(&finding["bytes"], READINGS * 8);
}

#[test]
fn memory_that_is_still_needed_is_not_blamed() {
    let in_field = program("Survey")
        .replace(
            "public class Survey {",
            "public class Survey { static Object kept;",
        )
        .replace(LAST_USE, &format!("{LAST_USE} kept = readings;"));
    let read_later = program("Survey").replace("map.length", "readings.length");
    for (source, holder) in [
        (in_field, "the static field Survey.kept"),
        (read_later, "`readings` in Survey.main"),
    ] {
        let scratch = die(&source, "-g");
        let report = audit_with(&scratch.join("classes"), &scratch.join("java.hprof"), &[])
            .exits(0)
            .json();
        let heap = &report["heap"];
        assert!(culprits(&report).is_empty(), "{report:#}");
        assert!(
            heap["verdict"]
                .as_str()
                .unwrap()
                .starts_with("Clearing locals will not help"),
            "{heap:#}"
        );
        assert!(
            heap["holders"][0]["description"]
                .as_str()
                .unwrap()
                .starts_with(holder),
            "{heap:#}"
        );
        assert_near(&heap["holders"][0]["bytes"], READINGS * 8);
    }
}
