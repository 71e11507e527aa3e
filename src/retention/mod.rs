//! Which values are large, what holds them, and what must not be collected early.
//!
//! The first pass, [`Program::build`], draws a *sketch* of every method, links its calls, and
//! evaluates the sketches into *summaries*, callees first. The second, [`Analyser`], evaluates one
//! method's sketch again and lays it over the method's variables and roots.
//!
//! Evidence for a finding must be there on some path. What rules a finding out, or keeps a value,
//! need only be possible.

mod analyser;
mod annotations;
mod arguments;
mod backward;
mod call_graph;
mod choice;
mod classes;
mod facts;
mod fixpoint;
mod flags;
mod frame;
mod guards;
mod heap;
mod hierarchy;
mod holder;
mod keys;
mod library;
mod lifetimes;
mod link;
mod model;
mod outline;
mod pin;
mod pins;
mod program;
mod recursion;
mod size;
mod sketch;
mod summaries;
mod summary;
mod symbols;

pub use analyser::{Analyser, Examination, Scope};
pub use holder::{Hidden, Holder, Naming, Spelling};
pub use lifetimes::{Fragile, Hold, Lifetimes};
pub use pin::{Magnitude, Pin};
pub use program::{Fault, FaultCause, Outlook, Program};
pub use recursion::{Leg, depth, frame_bytes};
pub use summary::HazardKind;
