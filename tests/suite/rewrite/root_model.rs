//! The root model against HotSpot's interpreter, on generated methods.

use std::collections::HashMap;

use super::fixture::{INTERPRET_SEEDS, folder, judge};
use crate::support::{Run, slotwise};

#[test]
fn an_object_survives_exactly_if_the_model_has_a_root_for_it() {
    let jar = folder("root-model").join("methods.jar");
    judge(&[], "generator.Generate")
        .arg(&jar)
        .arg("5000..6000")
        .succeed();
    let inspected = ["#<init>", "#subject"].map(|methods| {
        let mut inspect = slotwise();
        inspect
            .arg("inspect")
            .arg(&jar)
            .args([methods, "--format", "json"])
            .succeed()
            .json()
    });
    // Where a class has both, `subject` is the generated one and replaces the constructor here.
    let model: HashMap<_, _> = inspected
        .iter()
        .flat_map(|report| report["methods"].as_array().unwrap())
        .map(|method| (method["class"].as_str().unwrap(), &method["instructions"]))
        .collect();

    let observed = judge(INTERPRET_SEEDS, "generator.Roots")
        .arg(&jar)
        .succeed()
        .stdout;
    let (mut dead_roots, mut freed, mut wrong) = (0, 0, Vec::new());
    for line in observed.lines() {
        let words: Vec<_> = line.split(' ').collect();
        let index = |word: &str| word.parse::<usize>().unwrap();
        let slots = &model[words[0]][index(words[1])]["slots"];
        let states: Vec<_> = words[3..]
            .iter()
            .map(|slot| slots[index(slot)].as_str().unwrap())
            .collect();
        let is_held = words[2] == "held";
        if is_held != states.iter().any(|&state| state != "free") {
            wrong.push(format!("{line}: {states:?}"));
        }
        dead_roots += usize::from(is_held && !states.contains(&"live"));
        freed += usize::from(!is_held);
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
    assert!(
        dead_roots > 300 && freed > 100,
        "{dead_roots} dead roots, {freed} freed"
    );
}
