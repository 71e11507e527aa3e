//! Finds JVM local variables that keep large objects alive after their last use, and rewrites
//! classes so that the objects are released and the frames are as small as they can be.
//!
//! Each job is one function: [`lint()`], [`rewrite()`] or [`audit()`]. It takes paths and a
//! [`Config`], and runs on rayon's current thread pool. A path is a class file, an archive, or a
//! folder of either. Input that cannot be read does not stop a job: it becomes a [`Problem`] in
//! the result, so check for those.
//!
//! ```
//! use slotwise::{Config, Destination, lint, rewrite};
//!
//! let mut config = Config::default();
//! config.threshold = 4 << 20;
//!
//! let before = lint(&["corpus/demo.jar"], &config)?;
//! assert!(before.problems.is_empty() && before.fails(config.fail_on));
//! for located in &before.findings {
//!     println!("{}: {}", located.finding.class, located.finding.message);
//! }
//!
//! let folder = tempfile::tempdir()?;
//! let output = folder.path().join("demo.jar");
//! let account = rewrite("corpus/demo.jar", &Destination::Path(output.clone()), &config)?;
//! assert!(account.totals.released > 0);
//! assert_eq!(lint(&[output], &config)?.findings.len(), account.totals.findings_left);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_docs, missing_debug_implementations)]

mod archive;
#[cfg(test)]
mod assembler;
mod audit;
mod baseline;
mod buckets;
mod classfile;
#[doc(hidden)]
pub mod cli;
mod config;
mod finding;
mod flow;
mod fuel;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod heap;
mod inspect;
mod intake;
mod ir;
mod lint;
mod memory;
mod optimize;
mod program;
mod progress;
mod replace;
mod report;
mod rewrite;
mod rules;
mod smap;
mod sources;
mod suppress;
mod text;

pub use archive::{Destination, abandon_rewrites};
pub use audit::{
    Audit, Cause, ClassTotal, Entry as AuditEntry, Growth, Heap, HeapPart, Holder, HolderKind,
    Measure, Options as AuditOptions, RecursiveMethod, Site, SiteRole, Suspect, Waste, audit,
};
pub use config::{
    Config, FailOn, FileError, InvalidPattern, Level, Pattern, RewriteOptions, RulePattern,
    Suppression,
};
pub use finding::{Finding, Fix, Mark, Role, Rule, Severity, UnknownRule};
pub use heap::{DumpError, WasteKind};
pub use inspect::Totals as FrameTotals;
pub use intake::Problem;
pub use lint::{Lint, Located, Summary, lint};
pub use optimize::rewrite;
pub use rewrite::{Account, ClassAccount, FrameSize, LeftFinding, MethodAccount, Outcome, Totals};
pub use suppress::Suppressor;
