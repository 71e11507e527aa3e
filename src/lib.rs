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
