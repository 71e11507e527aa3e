//! `pinned-while-waiting`: a loop holds its previous item while it blocks for the next.

use super::pinned::Words;

/// The message and the advice.
pub fn describe(words: &Words) -> (String, String) {
    let Words {
        subject,
        holder,
        holders,
        hazard,
        ..
    } = words;
    let after = words
        .end()
        .map(|end| format!(", after {}", subject.place(end)))
        .unwrap_or_default();
    (
        format!("{holder} holds the loop's previous item while {hazard} for the next"),
        format!(
            "Set {holders} to null at the end of the loop's body{after}; or move the body into a method of its own."
        ),
    )
}
