mod archive;
mod audit;
mod baseline;
mod classfile;
#[doc(hidden)]
pub mod cli;
mod config;
mod finding;
mod flow;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod heapdump;
mod inspect;
mod intake;
mod lint;
mod progress;
mod report;
mod retention;
mod rewrite;
mod rules;
mod smap;
mod sources;
mod suppress;
mod text;

pub use config::{
    Config, FailOn, FileError, InvalidPattern, Level, Pattern, RewriteOptions, RulePattern,
    Suppression,
};
pub use finding::{Finding, Fix, Mark, Role, Rule, Severity, UnknownRule};
pub use intake::Problem;
pub use lint::{Lint, Located, Summary, lint};
pub use suppress::Suppressor;
