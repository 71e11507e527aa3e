//! The abstract values of the analyses, each with its join. A [`Summary`] is their product.

mod amount;
mod arguments;
mod escape;
mod hazard;
mod size;
mod summary;
#[cfg(test)]
mod tests;
mod traits;

pub use amount::Amount;
pub use arguments::{Argument, Arguments};
pub use escape::{Escape, Holders};
pub use hazard::{Hazard, HazardKind};
pub use size::Size;
pub use summary::{HazardEffects, LinkEffects, PartKind, SizeEffects, Summary, TraitEffects};
pub use traits::Traits;
