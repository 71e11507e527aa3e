//! What every test needs: the binary, a JDK, scratch folders and the fetched inputs.
//!
//! Every helper panics with the full story when something is missing or fails, so no test can skip.

mod jdk;
mod paths;
mod process;
mod report;
mod scratch;

pub use jdk::{classpath, ecj, jar, java, javac, jdk_tool};
pub use paths::{files_below, input, repository};
pub use process::{Outcome, Run, slotwise};
pub use report::{assert_has, list};
pub use scratch::{Scratch, run};
