//! `holds-own-key`: an entry should go with its key, but its value holds that key.

use super::subject::Subject;
use crate::classfile::{Access, Member};
use crate::finding::{Finding, Role, Rule, Severity};
use crate::memory::own_keys::{self, EntryKind, OwnKey};
use crate::memory::{Locals, MethodFacts};
use crate::program::makes_attachments;

const BRIDGE: Access = Access(0x0040);

pub fn may_apply(method: &MethodFacts) -> bool {
    method.outlook.holds_own_key || method.outline.makes_attachments
}

/// A bridge only calls the method with the narrower result.
pub fn is_initialiser(method: &Member) -> bool {
    makes_attachments(method) && !method.access.has(BRIDGE)
}

pub fn check(subject: &Subject, locals: &Locals) -> Vec<Finding> {
    let made = is_initialiser(subject.method).then(|| own_keys::find_in_initialiser(locals.memory));
    let all = own_keys::find(locals.memory)
        .into_iter()
        .chain(made.flatten());
    all.map(|it| finding(subject, it)).collect()
}

fn finding(subject: &Subject, entry: OwnKey) -> Finding {
    let (message, label, advice) = match entry.kind {
        EntryKind::WeakMap => (
            "this value holds its own key, so the weak map never drops the entry",
            "the map holds the value strongly",
            "Have the value refer to the key weakly or not at all; or put the value in a `WeakReference` or a `SoftReference`.",
        ),
        EntryKind::Cleaner => (
            "this cleaning action holds the object that it waits for, so it never runs",
            "the cleaner holds the action strongly",
            "Give the action only what it needs: copy those fields into local variables first, or use a static nested class.",
        ),
        EntryKind::Attachment => (
            "this value holds the object that owns its `ThreadLocal` or `ClassValue`, so both live as long as the thread or the class",
            "the thread or the class holds the value strongly",
            "Make the value's class static, and give it no reference to the owner; or call `remove()` when done.",
        ),
    };
    let mut marks = vec![subject.mark(Role::Hazard, entry.at, label)];
    let made = entry
        .made
        .filter(|&it| subject.line(it) != subject.line(entry.at));
    marks.extend(made.map(|it| subject.mark(Role::Origin, it, "the value is made here")));
    Finding {
        origin: entry.made.and_then(|it| subject.expression(it)),
        ..subject.finding(
            Rule::HoldsOwnKey,
            Severity::Warning,
            message.into(),
            marks,
            advice.into(),
        )
    }
}
