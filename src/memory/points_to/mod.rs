//! Which objects a method deals with, and how they refer to one another.
//!
//! **Domain.** A graph. An object is a value of the body, or something that a callee made; one in a
//! loop stands for all its instances. An edge says that one object is, holds or is a part of
//! another, and notes the instruction that makes it.
//!
//! **Join.** The union of the edges of all paths: the order of the instructions is ignored. What is
//! taken out again is listed beside the graph, so that a [`Snapshot`] can show one moment.
//!
//! **Kind.** May. Each edge is either known from the code or a guess about unknown code.
//!
//! **Fuel.** It needs next to none, as it looks at most values only once. A store that could go to too many
//! objects counts as an escape.

mod callbacks;
mod calls;
mod change;
mod cuts;
mod graph;
mod lambdas;
mod object;
mod operands;
mod parts;
mod stores;
mod values;

pub use change::{Coverage, Depth, Effect, Route};
pub use graph::{LambdaRun, PointsTo, Snapshot};
pub use object::{Certainty, Edge, Link, ObjectId, Place, SizeSource};
pub use values::analyse;
