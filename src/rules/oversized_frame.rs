//! `oversized-frame`: a frame has many more slots than it needs.

use super::subject::Subject;
use crate::classfile::InsnId;
use crate::finding::{Finding, Role, Rule, Severity};
use crate::retention::{Outlook, frame_bytes};

const MIN_WASTED_SLOTS: u16 = 16;

pub fn may_apply(method: &Outlook) -> bool {
    method.own_slots >= MIN_WASTED_SLOTS
}

pub fn check(subject: &Subject) -> Option<Finding> {
    let has = subject.flow.code.max_locals;
    let needs = subject
        .flow
        .min_locals(subject.checker.config.rewrite.reuse_params);
    let wasted = has - needs;
    if wasted < MIN_WASTED_SLOTS || wasted < needs {
        return None;
    }
    let message = format!(
        "the frame has {has} slots where {needs} would do: {} bytes instead of {}",
        frame_bytes(has),
        frame_bytes(needs)
    );
    let marks = vec![subject.mark(
        Role::Origin,
        InsnId(0),
        format!("{wasted} slots are wasted"),
    )];
    let advice =
        "Put each group of variables in a block of its own, or split the method.".to_owned();
    Some(subject.finding(Rule::OversizedFrame, Severity::Note, message, marks, advice))
}
