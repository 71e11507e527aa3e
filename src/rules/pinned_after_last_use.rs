//! `pinned-after-last-use`: the variable is in scope, and never read again.

use super::pinned::Words;

/// The message and the advice.
pub fn describe(words: &Words) -> (String, String) {
    let Words {
        holder,
        burden,
        hazard,
        ..
    } = words;
    (
        format!("{holder} holds {burden} after its last use, while {hazard}"),
        advice(words),
    )
}

fn advice(words: &Words) -> String {
    let Words {
        subject,
        pin,
        holder,
        holders,
        ..
    } = words;
    let hazard = subject.place(pin.hazard);
    if words.ends_at_hazard() {
        return format!(
            "{holder} is last read by the statement at {hazard}. Pass its expression there directly, without a variable; or first take out what that statement needs, and set {holders} to null."
        );
    }
    // The last use may be on another branch, or further down in a loop.
    let on_the_way = words.end().filter(|&end| {
        end < pin.hazard && pin.holders.iter().all(|holder| holder.last_use.is_some())
    });
    let when = on_the_way.map_or_else(
        || format!("before {hazard}"),
        |end| format!("after {}", subject.place(end)),
    );
    let clear = format!("Set {holders} to null {when}");
    match &pin.holders[..] {
        [only] if only.store.is_none() => {
            format!("{clear}, and have callers keep no variable for it.")
        }
        [only] if let Some(successor) = &only.successor => format!(
            "{clear}; or put {} in a block of its own, so that `{successor}` takes over the slot.",
            words.extent()
        ),
        _ => format!(
            "{clear}, or move {} into a method of its own.",
            words.extent()
        ),
    }
}
