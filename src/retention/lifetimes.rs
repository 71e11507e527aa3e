//! What the rewriter may do with each variable of a method.

use crate::finding::Rule;

/// How long a variable's value must, and may, stay a root.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hold {
    /// The program may notice its collection: it must stay a root as long as before.
    Keep,
    /// It may die after its last use.
    Free,
    /// As `Free`, and it is null or so small that it may also linger longer than before.
    Trivial,
}
