//! `holds-own-key`, beside what a JVM keeps.

use std::collections::BTreeMap;

use super::findings;
use crate::support::*;

#[test]
fn an_entry_is_reported_exactly_if_its_key_stays() {
    let scratch = Scratch::new();
    let classes = scratch.join("classes");
    javac(repository("corpus/keys/OwnKeys.java"), &classes, &["-g"]);
    let found = findings(&mut scratch.slotwise(), &classes);
    assert!(
        found
            .iter()
            .all(|it| it["rule"] == "holds-own-key" && it["fix"]["by_rewrite"] == false)
    );
    let reported: Vec<_> = found
        .iter()
        .map(|it| it["class"].as_str().unwrap().split('$').nth(1).unwrap())
        .collect();

    let verdicts = java()
        .arg("-cp")
        .arg(&classes)
        .arg("OwnKeys")
        .succeed()
        .stdout;
    let verdicts: BTreeMap<_, _> = verdicts
        .lines()
        .filter_map(|it| it.split_once(' '))
        .collect();
    assert_eq!(verdicts.len(), 16);
    for (case, verdict) in verdicts {
        assert_eq!(verdict == "stays", !case.ends_with("Cured"), "{case}");
        assert_eq!(verdict == "stays", reported.contains(&case), "{case}");
    }
}
