//! The start of every run: opens the paths, makes the first pass, and words what went wrong.

use std::fmt::Display;
use std::path::Path;

use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::archive::{self, Cause, ClassId, Inputs};
use crate::classfile::{ClassFile, Malformed, NEWEST_VERSION};
use crate::config::{Config, FileError};
use crate::memory::{Analyser, Demand, Estimates, MethodFacts};
use crate::program::{Classpath, Fault, FaultCause, Program};
use crate::suppress::unmatched_patterns;
use crate::text::count;

/// Java N has class version N + 44.
const JAVA_0_VERSION: u16 = 44;

/// Something that kept a job from being done in full. The rest of the job was still done.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, thiserror::Error)]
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

    /// Leaves the first of each: both passes meet what cannot be read.
    pub(crate) fn drop_repeats(problems: &mut Vec<Self>) {
        let mut seen = FxHashSet::default();
        problems.retain(|problem| seen.insert(problem.clone()));
    }

    /// A class, or one of its methods, that cannot be analysed.
    pub(crate) fn malformed(
        location: impl Display,
        method: Option<&str>,
        error: Malformed,
    ) -> Self {
        let place = method
            .map(|name| format!("in method {name}: "))
            .unwrap_or_default();
        let remedy = match error {
            Malformed::PastLimit(_) => "--exclude the class to go without it",
            _ => "build the class again, or --exclude it",
        };
        Self::new(location, format!("{place}{error}; {remedy}"))
    }

    fn of_fault(fault: &Fault) -> Self {
        match &fault.cause {
            FaultCause::Unreadable(problem) => problem.into(),
            FaultCause::Malformed(method, error) => {
                Self::malformed(&fault.location, method.as_deref(), *error)
            }
        }
    }
}

impl From<&archive::Problem> for Problem {
    fn from(problem: &archive::Problem) -> Self {
        Self::new(&problem.location, &problem.cause)
    }
}

impl From<FileError> for Problem {
    fn from(error: FileError) -> Self {
        match error {
            FileError::Unreadable { path, cause } => Self::new(path.display(), cause),
            FileError::Invalid {
                path,
                line,
                column,
                message,
            } => Self::new(format!("{}:{line}:{column}", path.display()), message),
        }
    }
}

/// What the user must be told about the inputs.
pub struct Remarks {
    pub problems: Vec<Problem>,
    pub notices: Vec<String>,
}

impl Remarks {
    /// The settings that have no effect.
    pub fn on_settings(inputs: &Inputs, config: &Config) -> Self {
        let idle = |key| format!("`{key}` under [tables] has no effect, and can be removed");
        let mut notices: Vec<_> = config.tables.idle_keys().map(idle).collect();
        notices.extend(unmatched_patterns(inputs, config));
        Self {
            problems: Vec::new(),
            notices,
        }
    }

    /// What came of reading every class. `treatment` says what becomes of the `newer` ones.
    pub fn add_reading(
        &mut self,
        inputs: &Inputs,
        config: &Config,
        faults: &[Fault],
        newer: &[ClassId],
        treatment: &str,
    ) {
        let Self { problems, notices } = self;
        let is_allowed = |it: &archive::Problem| config.allow_empty && it.cause == Cause::Absent;
        let unlisted = inputs.problems().iter().filter(|it| !is_allowed(it));
        problems.extend(unlisted.map(Problem::from));
        for path in inputs.empty_paths().filter(|_| !config.allow_empty) {
            // `lib/*.jar` often takes in a jar of resources, which says nothing about the build.
            if path.is_dir() || inputs.class_count() == 0 {
                let cause = "no classes found; build the project first, or pass --allow-empty";
                problems.push(Problem::new(path.display(), cause));
            } else {
                notices.push(format!("{}: no classes found", path.display()));
            }
        }
        for fault in faults.iter().filter(|it| !is_excused(it, config)) {
            match why_no_library(fault) {
                None => problems.push(Problem::of_fault(fault)),
                Some(_) if config.allow_empty => {}
                Some(why) => notices.push(format!(
                    "{}: left off the classpath, since {why}",
                    fault.location
                )),
            }
        }
        if let [first, ..] = newer {
            notices.push(format!(
                "{} of a version newer than Java {}, such as {}: {treatment}",
                count(newer.len(), "class"),
                NEWEST_VERSION - JAVA_0_VERSION,
                inputs.location(*first),
            ));
        }
        if let resources @ [first, ..] = &inputs.resources()[..] {
            notices.push(format!(
                "{} merely named like a class or an archive, such as {first}: taken for data",
                count(resources.len(), "file"),
            ));
        }
    }
}

/// The classes under some paths after the first pass, and what the user must be told about them.
pub struct Intake {
    pub inputs: Inputs,
    pub program: Program,
    pub estimates: Estimates,
    pub problems: Vec<Problem>,
    pub notices: Vec<String>,
}

impl Intake {
    /// `treatment` tells the user what the command does with classes of a newer version.
    pub fn read(paths: &[impl AsRef<Path>], config: &Config, treatment: &str) -> Self {
        Self::of(Inputs::open(paths), config, Demand::of(config), treatment)
    }

    pub fn of(inputs: Inputs, config: &Config, demand: Demand, treatment: &str) -> Self {
        let classpath = Classpath::near(&inputs, Inputs::open(&config.classpath));
        let program = Program::index(&inputs, classpath, config);
        let estimates = Estimates::solve(&program, config.threshold, demand);
        let mut remarks = Remarks::on_settings(&inputs, config);
        remarks.add_reading(
            &inputs,
            config,
            &program.faults,
            &program.newer_classes,
            treatment,
        );
        let Remarks { problems, notices } = remarks;
        Self {
            inputs,
            program,
            estimates,
            problems,
            notices,
        }
    }

    /// Frees the first pass's many small allocations without making the caller wait.
    pub fn discard(self) {
        let unwanted = (self.program, self.estimates);
        rayon::spawn(|| drop(unwanted));
    }

    /// What the first pass found for each method of a class, in the order of the class file.
    pub fn methods(&self, class: ClassId) -> impl Iterator<Item = MethodFacts<'_>> {
        self.estimates.methods(&self.program, class)
    }

    pub fn analyser<'a>(&'a self, class: &'a ClassFile<'a>) -> Analyser<'a> {
        Analyser::new(&self.program, &self.estimates, class)
    }

    /// The bytes of the first input with this internal name.
    pub fn class_bytes(&self, name: &[u8]) -> Option<Vec<u8>> {
        Some(
            self.inputs
                .read(self.program.find(name)?)
                .ok()?
                .into_owned(),
        )
    }
}

/// Build tools put poms on a classpath, and folders that they never made. `java` passes over those.
///
/// Only the classpath has such faults: what cannot be listed among the inputs is no [`Fault`].
fn why_no_library(fault: &Fault) -> Option<&'static str> {
    let FaultCause::Unreadable(problem) = &fault.cause else {
        return None;
    };
    match problem.cause {
        Cause::Absent => Some("it does not exist"),
        Cause::Foreign | Cause::Special => Some("it is no class file, archive or folder"),
        _ => None,
    }
}

/// Whether a class that makes no sense is excluded, or newer and so perhaps right after all.
fn is_excused(fault: &Fault, config: &Config) -> bool {
    let FaultCause::Malformed(method, error) = &fault.cause else {
        return false;
    };
    // No version makes a class end early.
    let is_cut_off = method.is_none() && *error == Malformed::Truncated;
    let path = fault.location.to_string();
    let mut exclusions = config.exclude.iter().filter(|it| !it.names_methods());
    fault.version > Some(NEWEST_VERSION) && !is_cut_off || exclusions.any(|it| it.fits_path(&path))
}
