//! Finds classes in files, folders and (nested) archives, and writes them back.
//!
//! [`Inputs`] lists every class once, in an order that depends on the paths alone, and reads any
//! of them on demand from any thread. Only a few classes stay in memory. Whatever cannot be read becomes a
//! [`Problem`] and hides nothing else. Entry names are never used as paths on disk.

mod cache;
mod class_id;
mod destination;
mod image;
mod inputs;
mod kind;
mod limits;
mod lookalikes;
mod misnamed;
mod modules;
mod outcome;
mod output;
mod plain_path;
mod problem;
mod region;
mod rename;
mod repack;
mod resources;
mod rewrite;
mod rights;
mod signature;
mod sought;
mod source;
mod spill;
mod staging;
mod tree;
mod walk;
mod zip;

pub use class_id::ClassId;
pub use destination::Destination;
pub use inputs::Inputs;
pub use outcome::{Rewritten, Seal};
pub use plain_path::plain_path;
pub use problem::{Cause, Location, Problem};
pub use resources::Resources;
pub use rewrite::{ClassEdit, Signatures};
pub use sought::{SimpleName, Sought, endings};
pub use staging::{abandon_rewrites, uninterrupted};
