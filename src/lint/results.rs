//! What a lint gives back.

use std::path::PathBuf;

use serde::Serialize;

use super::listing::Row;
use crate::archive::ClassId;
use crate::baseline::{Baseline, Coverage, Identity};
use crate::config::FailOn;
use crate::finding::{Finding, Severity};
use crate::intake::Problem;
use crate::suppress::Suppressor;
use crate::text::count;

/// The result of [`lint`](crate::lint()). Its order depends on the input alone.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Lint {
    /// What was found, and is neither suppressed nor in the baseline.
    pub findings: Vec<Located>,
    /// Suppressions that hide nothing, if the configuration asks for them.
    pub unused_suppressions: Vec<Suppressor>,
    /// What could not be linted. If there is any, there may be more to find.
    pub problems: Vec<Problem>,
    /// Things to know that need no action.
    pub notices: Vec<String>,
    /// Totals.
    pub summary: Summary,
}

/// A finding, and the copy of its class that it was found in.
#[derive(Clone, Debug, Serialize)]
pub struct Located {
    /// The finding.
    #[serde(flatten)]
    pub finding: Finding,
    /// The file, and the entry within it: `app.jar!/com/acme/Job.class`.
    pub input: String,
    /// Tells this finding from all others, and stays the same while code around it changes.
    pub fingerprint: String,
    #[serde(skip)]
    pub(crate) class_id: ClassId,
    #[serde(skip)]
    pub(crate) identity: Identity,
    /// The file on disk, near which sources are looked for.
    #[serde(skip)]
    pub(crate) file: PathBuf,
    #[serde(skip)]
    pub(crate) source_name: String,
    #[serde(skip)]
    pub(crate) listing: Vec<Row>,
}

/// The totals of a lint.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The classes in the input, excluded ones too.
    pub classes: usize,
    /// The findings that suppressions hide.
    pub suppressed: usize,
    /// The findings that the baseline hides.
    pub baselined: usize,
}

impl Lint {
    /// Whether a finding is severe enough to fail a build. An unused suppression is a warning.
    pub fn fails(&self, fail_on: FailOn) -> bool {
        let found = self.findings.iter().map(|located| located.finding.severity);
        let unused = self.unused_suppressions.iter().map(|_| Severity::Warning);
        found.chain(unused).any(|it| fail_on.is_reached_by(it))
    }

    pub(crate) fn to_baseline(&self) -> Baseline {
        Baseline::of(self.findings.iter().map(|located| located.identity.clone()))
    }

    /// Drops the findings that the baseline accounts for.
    pub(crate) fn subtract(&mut self, baseline: &Baseline) {
        let (current, before) = (self.to_baseline(), self.findings.len());
        (self.findings).retain(|located| !baseline.covers(&located.identity, &current));
        self.summary.baselined += before - self.findings.len();
    }

    /// Tells of the entries that this lint would have found, if they were still true.
    pub(crate) fn note_stale(&mut self, baseline: &Baseline, coverage: &Coverage) {
        if let stale @ 1.. = baseline.stale(&self.to_baseline(), coverage) {
            let stale = count(stale, "finding");
            let notice = format!(
                "{stale} of the baseline did not occur; write the baseline again to drop what is fixed"
            );
            self.notices.push(notice);
        }
    }
}
