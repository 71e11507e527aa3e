//! What a method keeps in memory: which objects, how large, what else holds them, and where it waits.
//!
//! | Analysis | Answers | Kind |
//! | --- | --- | --- |
//! | [`points_to`] | Which objects are there, and what refers to what? | May, with guesses marked |
//! | [`escape`] | Who can reach an object after the return? | May, and what is known of that |
//! | [`traits`] | Could the program notice its collection? Where is it from? | May |
//! | [`size`] | How large is it, with what it holds? | Estimate, from below |
//! | [`hazard`] | Where does held memory matter? | Estimate |
//! | [`privacy`] | Is it certain that the program cannot notice? | Must |
//!
//! [`MethodMemory`] runs the first five on one body, each on the results of those above it, and no
//! result changes afterwards. Their lattices are in [`domains`]. [`Estimates`] reduces the methods
//! in [`demand`] to summaries, callees first, and [`Locals`] lays one method's results over its variables.
//!
//! Evidence for a finding must be *known*: seen in the code, on some path. What rules a finding out
//! need only be *possible*. A rewrite trusts none of that, but only `privacy`, which stands alone.

mod analyser;
mod arguments;
mod context;
mod demand;
mod domains;
mod escape;
mod estimates;
mod hazard;
mod keys;
mod lazy_lists;
mod locals;
mod method;
mod models;
pub mod own_keys;
mod pipeline;
mod points_to;
pub mod privacy;
mod reach;
mod size;
mod summaries;
mod summarise;
mod summariser;
mod traits;
mod trees;
mod writers;

pub use analyser::Analyser;
pub use demand::Demand;
pub use domains::{HazardKind, Size, Traits};
pub use estimates::{Estimates, MethodFacts};
pub use hazard::HazardSite;
pub use lazy_lists::heads;
pub use locals::{Locals, Sensitivity};
pub use points_to::{Certainty, Edge, Link, ObjectId, Snapshot};
pub use reach::{Follow, Reach};
pub use size::{Except, Retained};
