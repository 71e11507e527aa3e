//! `jcmd GC.heap_dump` of blocked threads, each in a different situation.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::dumps::{audit_with, culprits, of_blocked};
use super::{assert_near, compile};
use crate::support::*;

const UNIT: u64 = 2_000_000;

fn audit_parked(jvm_flags: &[&str], jcmd_flags: &[&str]) -> Value {
    let scratch = Scratch::new();
    let classes = compile(&scratch, "Parked");
    let dump = of_blocked(
        &classes,
        &[jvm_flags, &["Parked", &UNIT.to_string()]].concat(),
        jcmd_flags,
    );
    let report = audit_with(&classes, &dump, &["--fail-on", "never"]).exits(0);
    report.json()
}

/// By `method:variable`.
fn blamed(report: &Value) -> BTreeMap<String, &Value> {
    let name = |it: &Value| {
        format!(
            "{}:{}",
            it["method"].as_str().unwrap(),
            it["variable"].as_str().unwrap_or("?")
        )
    };
    culprits(report)
        .into_iter()
        .map(|it| (name(it), it))
        .collect()
}

fn ambiguous_threads(report: &Value) -> Vec<&str> {
    let holders = list(&report["heap"], "holders")
        .iter()
        .filter(|it| it["kind"] == "ambiguous");
    let mut threads: Vec<_> = holders
        .map(|it| it["threads"][0].as_str().unwrap())
        .collect();
    threads.sort_unstable();
    threads
}

#[test]
fn each_dead_variable_is_blamed_for_what_it_alone_holds() {
    let report = audit_parked(&[], &["-gz=1"]);
    let found = blamed(&report);
    let expected = BTreeMap::from([
        ("aliased$inner:parameter", 3),
        ("aliased:data", 3),
        ("aliased:same", 3),
        ("betweenLiveTwins:spent", 2),
        ("eitherIsDead:?", 2),
        ("hiddenIterator:?", 2),
        ("inAnInitialiser:data", 1),
        ("nullToldApartByType:dead", 2),
        ("nullToldApartByUse:dead", 2),
        ("onlyWeaklyElsewhere:data", 1),
        ("smallObjects:chain", 3),
        ("twoCallsOnOneLine:data", 2),
        ("twoThreads$work:scratch", 2),
    ]);
    assert!(found.keys().eq(expected.keys()), "{:#?}", found.keys());
    for (name, units) in &expected {
        assert_near(&found[*name]["bytes"], units * UNIT);
    }
    // The three aliases count once.
    assert_near(
        &report["heap"]["dead_bytes"],
        (expected.values().sum::<u64>() - 6) * UNIT,
    );
    assert_near(&found["aliased:same"]["shared_bytes"], 3 * UNIT);
    assert_eq!(
        found["eitherIsDead:?"]["candidates"],
        json!(["first", "second"])
    );
    assert_eq!(list(found["twoThreads$work:scratch"], "threads").len(), 2);
    assert_eq!(found["smallObjects:chain"]["thread"], "小さい");
    assert_eq!(
        ambiguous_threads(&report),
        ["oneOfTwoIsNull", "sameCallTwiceOnOneLine"]
    );
}

#[test]
fn sizes_follow_the_width_of_references() {
    let report = audit_parked(&["-XX:-UseCompressedOops"], &[]);
    // A link and its array take 32 bytes each, not 24.
    assert_near(&blamed(&report)["smallObjects:chain"]["bytes"], 4 * UNIT);
}

#[test]
fn a_compiled_frame_has_no_dead_roots_and_its_live_ones_are_not_taken_for_them() {
    let report = audit_parked(&["-Xcomp", "-XX:CompileCommand=compileonly,Parked::*"], &[]);
    assert_eq!(blamed(&report), BTreeMap::new());
    assert!(
        report["heap"]["live_bytes"].as_u64() > Some(4 * UNIT),
        "{:#}",
        report["heap"]
    );
}
