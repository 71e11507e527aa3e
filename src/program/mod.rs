//! The index of a whole program: its classes and their bodies, the hierarchy, the target of each
//! call, and who uses each field. It knows nothing of sizes, and solves no summary by itself.

mod call_graph;
mod classpath;
mod fixpoint;
mod hierarchy;
mod index;
mod keep_alives;
mod library;
mod markers;
mod members;
mod order;
mod outline;
mod reading;
mod recursion;
mod targets;
mod types;
mod users;
mod uses;

pub use call_graph::{CallGraph, Callee};
pub use classpath::Classpath;
pub use fixpoint::{Interprocedural, Visit, solve};
pub use index::Program;
pub use keep_alives::{ClassKeepAlives, KeepAlives};
pub use library::{Behaviour, TypeFlags};
pub use markers::KeepAnnotations;
pub use members::NodeId;
pub use outline::{MemberKind, MemberOutline, makes_attachments};
pub use reading::{Fault, FaultCause};
pub use recursion::{Cycles, Leg, depth, frame_bytes};
pub use targets::{Implementation, Stub};
pub use uses::{Use, UseRole, Uses, field_uses, variable_uses};
