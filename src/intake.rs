//! Opens the paths of a run, and words what goes wrong with them the same way for every command.

use std::fmt::Display;

use serde::Serialize;

use crate::archive;
use crate::classfile::NEWEST_VERSION;
use crate::text::count;

/// Something that kept a job from being done in full. The rest of the job was still done.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, thiserror::Error)]
#[error("{location}: {cause}")]
#[non_exhaustive]
pub struct Problem {
    /// The file, and the entry within it: `app.jar!/com/acme/Job.class`.
    pub location: String,
    /// What is wrong, and what to do next.
    pub cause: String,
}

impl Problem {
    pub(crate) fn new(location: impl Display, cause: impl Display) -> Self {
        Self {
            location: location.to_string(),
            cause: cause.to_string(),
        }
    }
}

impl From<&archive::Problem> for Problem {
    fn from(problem: &archive::Problem) -> Self {
        Self::new(&problem.location, &problem.cause)
    }
}

/// The one notice for all classes of a version that this release does not know.
pub fn newer_classes(number: usize, first: impl Display, treatment: &str) -> String {
    let (classes, java) = (count(number, "class"), NEWEST_VERSION - 44);
    format!("{classes} of a version newer than Java {java}, such as {first}: {treatment}")
}
