//! Methods at the JIT's size limits, at the format's, and with jumps at the end of their reach.

use std::collections::HashMap;
use std::path::Path;
use std::sync::LazyLock;

use super::fixture::{Rewrites, judge};
use crate::support::Run;

static EXTREMES: LazyLock<Rewrites> =
    LazyLock::new(|| Rewrites::generated("extremes", "generator.Extremes", &[]));

/// Each class's code length and `max_locals`.
fn sizes(jar: &Path) -> HashMap<String, [u32; 2]> {
    let listing = judge(&[], "tools.Sizes").arg(jar).succeed().stdout;
    let parse = |line: &str| {
        let words: Vec<_> = line.split(' ').collect();
        (
            words[0].into(),
            [1, 2].map(|word| words[word].parse().unwrap()),
        )
    };
    listing.lines().map(parse).collect()
}

#[test]
fn compute_the_same_and_keep_their_promises() {
    judge(&[], "generator.Compare")
        .args(EXTREMES.all())
        .succeed();
    EXTREMES.keep_their_promises();
    EXTREMES.are_reproducible();
}

#[test]
fn only_a_release_crosses_an_inlining_limit_and_nothing_crosses_the_others() {
    for output in &EXTREMES.outputs {
        let sizes = sizes(output);
        for limit in [35, 325, 8000, 65535] {
            let length = |kind| sizes[&format!("{kind}{limit}")][0];
            assert!(length("Constant") <= limit, "{sizes:?}");
            assert_eq!(length("Release") > limit, limit < 8000, "{sizes:?}");
        }
    }
}

#[test]
fn a_method_of_the_greatest_length_still_shrinks() {
    let sizes = sizes(&EXTREMES.outputs[0]);
    assert!(sizes["Shrinking65535"][1] <= 3, "{sizes:?}");
}

#[test]
fn a_goto_is_widened_to_make_room_for_a_release() {
    let (before, after) = (sizes(&EXTREMES.original), sizes(&EXTREMES.outputs[0]));
    for class in ["ForwardGoto", "BackwardGoto"] {
        // Two bytes for the clear, and two for `goto_w`.
        assert_eq!(after[class][0], before[class][0] + 4, "{class}");
    }
}
