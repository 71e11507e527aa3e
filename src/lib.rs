mod archive;
mod audit;
mod classfile;
#[doc(hidden)]
pub mod cli;
mod config;
mod finding;
mod flow;
mod heapdump;
mod inspect;
mod lint;
mod progress;
mod report;
mod retention;
mod rewrite;
mod rules;
mod smap;
mod text;
