//! What `audit` prints, one file for each format, and the wording that they share.

pub mod html;
pub mod human;
pub mod json;

use crate::audit::{Audit, Heap, Holder, HolderKind, RecursiveMethod};
use crate::finding::Finding;
use crate::text::{count, size};

/// The first lines of the answer: whether clearing locals will help.
fn verdict(heap: &Heap, threshold: u64) -> String {
    // A twentieth of the heap, and large by the user's measure.
    let matters = |bytes: u64| bytes >= threshold && bytes * 20 >= heap.reachable_bytes;
    let part = |bytes| format!("{} ({})", size(bytes), share_of_reachable(heap, bytes));
    let in_use = heap.field_bytes + heap.live_bytes;
    let in_doubt = matters(heap.ambiguous_bytes) || matters(heap.unmatched_bytes);
    let mut sentences = Vec::new();
    if matters(heap.dead_bytes) {
        sentences.push(format!(
            "Clearing dead locals frees {} of what is reachable.",
            part(heap.dead_bytes)
        ));
    } else if !in_doubt {
        sentences.push(format!(
            "Clearing locals will not help: live variables and fields hold {}.",
            part(in_use)
        ));
    }
    if matters(heap.ambiguous_bytes) {
        sentences.push(format!(
            "{} is ambiguous: the dump does not tell whether a dead variable or a live one holds it.",
            part(heap.ambiguous_bytes)
        ));
    }
    if matters(heap.unmatched_bytes) {
        sentences.push(format!(
            "{} is held by locals of classes that were not given, or do not match; audit those too.",
            part(heap.unmatched_bytes)
        ));
    }
    sentences.join(" ")
}

/// The reachable bytes by what holds them: a key, a label and the bytes.
fn parts(heap: &Heap) -> impl Iterator<Item = (&'static str, &'static str, u64)> + Clone {
    let parts = [
        ("dead", "dead variables alone", heap.dead_bytes),
        ("ambiguous", "ambiguous roots", heap.ambiguous_bytes),
        ("live", "live variables", heap.live_bytes),
        ("field", "fields", heap.field_bytes),
        ("unmatched", "locals of other classes", heap.unmatched_bytes),
    ];
    parts
        .into_iter()
        .filter(|&(key, _, bytes)| bytes > 0 || key == "dead")
}

fn holder(holder: &Holder) -> String {
    let kind = match holder.kind {
        HolderKind::Field | HolderKind::Unmatched => "",
        HolderKind::Live => "live: ",
        HolderKind::Ambiguous => "ambiguous: ",
    };
    let threads = match &holder.threads[..] {
        [] => String::new(),
        [only] => format!(", thread \"{only}\""),
        several => format!(", {}", count(several.len(), "thread")),
    };
    format!("{kind}{}{threads}", holder.description)
}

fn percent(share: f64) -> String {
    format!("{:.1}%", share * 100.0)
}

fn share_of_reachable(heap: &Heap, bytes: u64) -> String {
    percent(bytes as f64 / heap.reachable_bytes.max(1) as f64)
}

/// Empty without `--xmx`.
fn share_of_xmx(audit: &Audit, bytes: Option<u64>) -> String {
    audit.share_of_xmx(bytes).map(percent).unwrap_or_default()
}

fn size_or_kind(finding: &Finding) -> String {
    match finding.bytes {
        Some(bytes) => size(bytes),
        None if finding.rule.is_retention() => "unknown".into(),
        None => "-".into(),
    }
}

fn variable(finding: &Finding) -> String {
    let slot = || finding.slot.map(|slot| format!("slot {slot}"));
    finding.variable.clone().or_else(slot).unwrap_or_default()
}

/// `com.acme.Job.run:12`
fn place(finding: &Finding) -> String {
    let line = finding.line.map(|line| format!(":{line}"));
    format!(
        "{}.{}{}",
        finding.class,
        finding.method,
        line.unwrap_or_default()
    )
}

fn cycle(method: &RecursiveMethod) -> String {
    match &method.through[..] {
        [] => format!("{}.{}", method.class, method.method),
        through => format!(
            "{}.{}, through {}",
            method.class,
            method.method,
            through.join(", ")
        ),
    }
}
