//! Heap dumps: what holds the memory. Nothing here knows any bytecode.
//!
//! | Step | Module | Result |
//! | --- | --- | --- |
//! | Read | [`hprof`], [`dump`] | The classes, the threads, and the [`Graph`] of all objects |
//! | Attribute | [`roots`], [`spanning`] | For each object, the best path to it, and so one owner |
//! | Merge | [`tree`] | Objects with the same chain of owners make one branch |
//! | Retain | [`dominators`], [`retained`] | What each branch alone keeps alive |
//! | Choose | [`suspects`], [`freed`] | The owners at which memory piles up, and what clearing them frees |
//!
//! A dump is streamed, and never held or mapped. Names are modified UTF-8, as in class files.

mod census;
mod classes;
mod containers;
mod crossings;
mod dominators;
mod dump;
mod fault;
mod freed;
mod gaps;
mod graph;
mod hprof;
mod link;
mod overlap;
mod ownership;
mod ranked;
mod retained;
mod roots;
mod shared_set;
mod spanning;
mod suspects;
mod threads;
mod tree;
mod waste;

pub use census::census;
pub use classes::{Classes, Field, FieldId, TypeId};
pub use containers::{is_opaque, is_work_queue, lambda_host};
pub use dump::HeapDump;
pub use fault::{DumpError, Fault};
pub use gaps::Gap;
pub use graph::ObjectId;
pub use link::{Link, Origin};
pub use overlap::Overlap;
pub use ownership::Ownership;
pub use roots::{FrameRole, Standing};
pub use suspects::{Advice, Pick, PickKind, fan_out, find_suspects};
pub use threads::{FrameRoot, Line, Site, SiteId};
pub use tree::{Branch, BranchId};
pub use waste::{Waste, WasteKind, find_waste};
