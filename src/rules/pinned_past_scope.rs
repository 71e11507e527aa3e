//! `pinned-past-scope`: the variable's block has ended, or the slot is hidden.

use super::pinned::Words;

/// The message and the advice.
pub fn describe(words: &Words) -> (String, String) {
    let Words {
        holder,
        holders,
        burden,
        hazard,
        ..
    } = words;
    let ended = if words.pin.holders[0].is_hidden() {
        ""
    } else {
        " after its block has ended,"
    };
    (
        format!("{holder} still holds {burden}{ended} while {hazard}"),
        format!(
            "The end of a block frees nothing. Move {}, with the block around it, into a method of \
             its own; or, unless it is final, set {holders} to null at the end of the block.",
            words.extent()
        ),
    )
}
