//! The settings of a run: the contents of `slotwise.toml`, which flags then override.

mod advice;
mod file;
mod misspelling;
mod pattern;
mod size;
mod tables;

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::ValueEnum;
use serde::Deserialize;
use serde::de::{self, Deserializer};

use crate::finding::{Rule, Severity};
use crate::progress::Progress;

pub use file::{FileError, read_text};
pub use pattern::{InvalidPattern, Pattern, RulePattern};
pub use size::parse_size;
pub use tables::{Methods, Name, Tables};

/// The settings shared by lint, audit and rewrite. Each field is a key of `slotwise.toml`.
/// The `[tables]` section can only be given in a file.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[non_exhaustive]
pub struct Config {
    /// The size in bytes from which a value counts as large.
    #[serde(deserialize_with = "size::deserialize")]
    pub threshold: u64,
    /// The thread stack size in bytes for which recursion depths are given.
    #[serde(deserialize_with = "size::deserialize")]
    pub xss: u64,
    /// The least severity that makes `lint` and `audit` exit with 1.
    pub fail_on: FailOn,
    /// What to work on; everything when empty.
    pub include: Vec<Pattern>,
    /// What to leave alone, even if included.
    pub exclude: Vec<Pattern>,
    /// Libraries that are read to learn what their methods do, but not linted or rewritten.
    pub classpath: Vec<PathBuf>,
    /// Folders and archives with sources, searched before the conventional places.
    pub source_roots: Vec<PathBuf>,
    /// The file of known findings that lint does not report.
    pub baseline: Option<PathBuf>,
    /// Whether a path without classes is acceptable.
    pub allow_empty: bool,
    /// Whether lint lists the suppressions that hide nothing.
    pub report_unused_suppressions: bool,
    /// The rules whose level differs from their default.
    pub rules: BTreeMap<Rule, Level>,
    /// Findings that are neither reported nor released.
    pub suppress: Vec<Suppression>,
    /// Settings for the rewriter alone.
    pub rewrite: RewriteOptions,
    /// Additions to what slotwise knows about libraries.
    pub(crate) tables: Tables,
    /// Whether nobody will read the notes, so that no rewrite need be tried for them.
    #[serde(skip)]
    pub(crate) only_counts_notes: bool,
    #[serde(skip)]
    pub(crate) progress: Progress,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            threshold: Self::DEFAULT_THRESHOLD,
            xss: 1 << 20,
            fail_on: FailOn::Warning,
            include: Vec::new(),
            exclude: Vec::new(),
            classpath: Vec::new(),
            source_roots: Vec::new(),
            baseline: None,
            allow_empty: false,
            report_unused_suppressions: false,
            rules: BTreeMap::new(),
            suppress: Vec::new(),
            rewrite: RewriteOptions::default(),
            tables: Tables::default(),
            only_counts_notes: false,
            progress: Progress::default(),
        }
    }
}

impl Config {
    pub(crate) const DEFAULT_THRESHOLD: u64 = 1 << 20;

    /// Whether the rule runs.
    pub fn enabled(&self, rule: Rule) -> bool {
        let level = self.rules.get(&rule);
        level.map_or(rule.is_on_by_default(), |&level| level != Level::Off)
    }

    /// Whether any rule runs whose findings a rewrite could release.
    pub(crate) fn has_retention_rules(&self) -> bool {
        (Rule::ALL.into_iter()).any(|rule| rule.is_retention() && self.enabled(rule))
    }

    /// Whether the patterns that pick whole classes let this one through.
    pub(crate) fn selects_class(&self, dotted_name: &str) -> bool {
        let picks = |pattern: &Pattern| pattern.covers_class(dotted_name);
        (self.include.is_empty() || self.include.iter().any(picks))
            && !self.exclude.iter().any(picks)
    }

    /// The severity to report for a finding that its rule rated `found`; none if the rule is off.
    pub(crate) fn severity(&self, rule: Rule, found: Severity) -> Option<Severity> {
        match self.rules.get(&rule) {
            None => rule.is_on_by_default().then_some(found),
            Some(Level::Off) => None,
            Some(Level::On) => Some(found),
            Some(Level::Note) => Some(Severity::Note),
            Some(Level::Warning) => Some(Severity::Warning),
            Some(Level::Error) => Some(Severity::Error),
        }
    }
}

/// What the configuration makes of a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Level {
    /// The rule does not run.
    Off,
    /// The rule runs, and rates each finding by its evidence.
    On,
    /// Every finding is a note.
    Note,
    /// Every finding is a warning.
    #[value(alias = "warn")]
    Warning,
    /// Every finding is an error.
    Error,
}

/// The least severity that fails a lint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum FailOn {
    /// Any finding
    Note,
    /// Warnings and errors
    #[value(alias = "warn")]
    Warning,
    /// Errors only
    Error,
    /// No finding
    #[value(alias = "none")]
    Never,
}

impl FailOn {
    /// Whether a finding of this severity fails the lint.
    pub fn is_reached_by(self, severity: Severity) -> bool {
        match self {
            Self::Note => true,
            Self::Warning => severity >= Severity::Warning,
            Self::Error => severity == Severity::Error,
            Self::Never => false,
        }
    }
}

impl<'de> Deserialize<'de> for Level {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserialize_word(deserializer)
    }
}

impl<'de> Deserialize<'de> for FailOn {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserialize_word(deserializer)
    }
}

/// Reads the same words as the flag does, whatever their case.
fn deserialize_word<'de, D: Deserializer<'de>, T: ValueEnum>(
    deserializer: D,
) -> Result<T, D::Error> {
    let word = String::deserialize(deserializer)?;
    T::from_str(&word, true).map_err(|_| {
        let values = T::value_variants().iter().filter_map(T::to_possible_value);
        let names = Vec::from_iter(values.map(|it| it.get_name().to_owned())).join(", ");
        de::Error::custom(format!("`{word}` is not one of {names}"))
    })
}

/// One `[[suppress]]` table.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Suppression {
    /// The classes or methods concerned.
    pub pattern: Pattern,
    /// The rules to suppress there; all of them if the key is left out.
    #[serde(default = "RulePattern::all")]
    pub rules: Vec<RulePattern>,
    /// Why, for the people who read the file.
    pub reason: Option<String>,
}

/// The `[rewrite]` section.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[non_exhaustive]
pub struct RewriteOptions {
    /// Let other variables take the slots of dead parameters, which some bytecode tools refuse.
    pub reuse_params: bool,
    /// Let a reference go after its last use, as compiled code does. This releases every finding
    /// and gives the smallest frames, but breaks a program that relies on an unread variable.
    pub jit_lifetimes: bool,
    /// The methods in which every dead reference is cleared.
    pub release: Vec<Pattern>,
    /// Rewrite a signed jar, and drop its signature.
    pub strip_signature: bool,
}
