//! `pinned-during-replacement`: the old value is held while its successor is built.

use super::pinned::Words;

/// The message and the advice.
pub fn describe(words: &Words) -> (String, String) {
    let Words {
        subject,
        pin,
        holder,
        holders,
        burden,
        hazard,
    } = words;
    let place = subject.place(pin.hazard);
    let advice = match pin.holders[0].is_in_scope {
        true => format!("Set {holders} to null just before {place}."),
        false => format!(
            "Set {holders} to null at the end of its block, or move the block into a method of its own."
        ),
    };
    (
        format!("{holder} holds {burden} while its successor is built: {hazard}"),
        advice,
    )
}
