//! What the four `pinned-` rules share: the conditions of a finding, its data and its words.

mod cure;
pub mod doubt;
mod moment;
mod pin;
mod words;

pub use cure::Cure;
pub use moment::{Claim, Moment};
pub use pin::{Case, Evidence, Magnitude, Pin};
pub use words::Words;

use crate::finding::Rule;

pub struct PinnedRule {
    pub rule: Rule,
    /// If the case is this rule's: the position of the root to name.
    pub detect: fn(&Case) -> Option<usize>,
    /// The message and the advice.
    pub describe: fn(&Words) -> (String, String),
}
