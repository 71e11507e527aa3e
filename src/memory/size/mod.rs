//! How large each object is, by itself and with all that it holds.
//!
//! **Domain.** For each object a [`Size`](super::Size), and for each number an
//! [`Amount`](super::domains::Amount): a constant, a multiple of the parameters, or "grows with the input".
//!
//! **Join.** Of two sizes, the one that is better evidence. Of two numbers, the smaller constant.
//!
//! **Kind.** An estimate from below, on some path. It follows known edges only, and whatever is
//! unknown counts as nothing.
//!
//! **Fuel.** Without it, or past the limits on depth, the rest counts as nothing too. That can only
//! lose findings.

mod copies;
mod estimator;
mod numbers;
mod objects;
mod retained;

pub use estimator::{Allocation, Estimator, ObjectSizes};
pub use objects::measure;
pub use retained::{Except, Retained};
