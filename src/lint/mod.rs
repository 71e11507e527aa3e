//! Drives a lint: one pass over all classes to learn the program, then a second over those that
//! can have a finding. Both run in parallel; results keep the order of the input.

mod class;
mod listing;
mod results;

use std::collections::BTreeSet;
use std::path::Path;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::baseline::{Baseline, Coverage};
use crate::config::{Config, FileError};
use crate::intake::{Intake, Problem};
use crate::memory::Sensitivity;
use crate::{rules, suppress};
use class::ClassLint;

pub use class::Linter;
pub use results::{Lint, Located, Summary};

/// Lints class files, archives, and folders of either.
///
/// # Errors
///
/// Only if the configuration names a baseline that cannot be used. Input that cannot be read is
/// listed in [`Lint::problems`], and the rest is linted.
pub fn lint(paths: &[impl AsRef<Path>], config: &Config) -> Result<Lint, FileError> {
    let baseline = config.baseline.as_deref().map(Baseline::read).transpose()?;
    let intake = Intake::read(paths, config, TREATMENT_OF_NEWER_CLASSES);
    let mut lint = Linter::new(&intake, config).run(Sensitivity::default());
    if let Some(baseline) = baseline {
        lint.note_stale(&baseline, &Coverage::new(&intake, config));
        lint.subtract(&baseline);
    }
    intake.discard();
    Ok(lint)
}

pub const TREATMENT_OF_NEWER_CLASSES: &str = "analysed as far as they can be read";

impl<'a> Linter<'a> {
    pub fn new(intake: &'a Intake, config: &'a Config) -> Self {
        Self { intake, config }
    }

    pub fn run(&self, sensitivity: Sensitivity) -> Lint {
        let Self { intake, config } = self;
        // Any class can hold a suppression, but few can hold a finding.
        let opens = |&id: &_| {
            config.report_unused_suppressions || rules::may_report(intake, config, sensitivity, id)
        };
        let candidates: Vec<_> = intake.inputs.par_ids().filter(opens).collect();
        let pass = config.progress.pass("Linting", candidates.len());
        let classes = (candidates.par_iter())
            .with_max_len(1)
            .map(|&id| self.class(id, sensitivity))
            .inspect(|_| pass.tick());
        self.gather(classes.flatten_iter().collect())
    }

    fn gather(&self, classes: Vec<ClassLint>) -> Lint {
        let mut lint = Lint::default();
        lint.problems.clone_from(&self.intake.problems);
        lint.notices.clone_from(&self.intake.notices);
        lint.summary.classes = self.intake.inputs.class_count();
        let (mut declared, mut used) = (BTreeSet::new(), BTreeSet::new());
        for class in classes {
            lint.findings.extend(class.findings);
            lint.problems.extend(class.problems);
            lint.summary.suppressed += class.suppressed;
            declared.extend(class.declared);
            used.extend(class.used);
        }
        Problem::drop_repeats(&mut lint.problems);
        if self.config.report_unused_suppressions {
            declared.extend(suppress::configured(self.config));
            lint.unused_suppressions = declared.difference(&used).cloned().collect();
        }
        number_fingerprints(&mut lint.findings);
        lint
    }
}

/// Findings that share an identity are told apart by their order.
pub fn number_fingerprints<'a>(findings: impl IntoIterator<Item = &'a mut Located>) {
    let mut earlier = FxHashMap::<_, usize>::default();
    for Located {
        identity,
        fingerprint,
        ..
    } in findings
    {
        let occurrence = earlier.entry(&*identity).or_default();
        if *occurrence > 0 {
            *fingerprint = identity.fingerprint(*occurrence);
        }
        *occurrence += 1;
    }
}
