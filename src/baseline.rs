//! Baselines: the findings that a project has accepted for now.
//!
//! A finding is known by its [`Identity`], which holds nothing that an unrelated edit changes: no
//! path, line, offset, slot or compiler-made number. Findings that share one cannot be told apart,
//! so when there are more of them than the baseline lists, all are reported.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use serde::{Deserialize, Serialize};

use crate::config::{FileError, read_text};
use crate::finding::Finding;

const VERSION: u32 = 1;

/// What stays the same about a finding while the code around it changes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Identity {
    class: String,
    /// The name and descriptor of the method that a person wrote: for a lambda, the one around it.
    method: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    lambda: bool,
    /// Text, so that a baseline outlives a rule.
    rule: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    variable: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    origin: Option<String>,
    /// Stands in for the name of a variable that has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    bytes: Option<u64>,
}

impl Identity {
    /// `host` is the name and descriptor of the method around the finding's, if that is a lambda.
    pub fn new(finding: &Finding, host: Option<(&str, &str)>) -> Self {
        let (name, descriptor) = host.unwrap_or((&finding.method, &finding.descriptor));
        let is_unnamed_value = finding.variable.is_none() && finding.rule.is_retention();
        Self {
            class: without_numbers(&finding.class),
            method: without_numbers(&format!("{name}{descriptor}")),
            lambda: host.is_some(),
            rule: finding.rule.name().to_owned(),
            variable: finding.variable.as_deref().map(without_numbers),
            origin: finding.origin.as_deref().map(without_numbers),
            bytes: finding.bytes.filter(|_| is_unnamed_value),
        }
    }

    /// A digest for code-scanning services. `occurrence` counts earlier findings of this identity.
    pub fn fingerprint(&self, occurrence: usize) -> String {
        let text = format!("{}{occurrence}", self.to_line());
        format!("{:032x}", xxhash_rust::xxh3::xxh3_128(text.as_bytes()))
    }

    fn to_line(&self) -> String {
        serde_json::to_string(self).expect("strings and numbers always serialise")
    }
}

/// Drops the numbers that compilers give to lambdas, anonymous classes and temporaries:
/// `Job$2` becomes `Job$`.
fn without_numbers(name: &str) -> String {
    let mut after_dollar = false;
    let keep = |character: &char| {
        let is_number = after_dollar && character.is_ascii_digit();
        after_dollar = is_number || *character == '$';
        !is_number
    };
    name.chars().filter(keep).collect()
}

/// Accepted findings, each with the number of times that it occurs.
#[derive(Debug, Default)]
pub struct Baseline(BTreeMap<Identity, usize>);

#[derive(Deserialize)]
struct Header {
    version: u32,
}

#[derive(Deserialize)]
struct Body {
    findings: Vec<Identity>,
}

impl Baseline {
    pub fn of(identities: impl IntoIterator<Item = Identity>) -> Self {
        let mut counts = BTreeMap::new();
        for identity in identities {
            *counts.entry(identity).or_default() += 1;
        }
        Self(counts)
    }

    pub fn read(path: &Path) -> Result<Self, FileError> {
        let invalid = |line, column, fault: &str| FileError::Invalid {
            path: path.to_owned(),
            line,
            column,
            message: format!("{fault}; make the baseline again with --write-baseline"),
        };
        let malformed = |error: serde_json::Error| {
            let text = error.to_string();
            let (fault, _position) = text.rsplit_once(" at line ").unwrap_or((&text, ""));
            invalid(error.line(), error.column().max(1), fault)
        };
        let text = read_text(path).map_err(|error| match error {
            FileError::Unreadable { path, cause } if cause.kind() == io::ErrorKind::NotFound => {
                let cause = io::Error::new(
                    cause.kind(),
                    "no such baseline; make it with --write-baseline",
                );
                FileError::Unreadable { path, cause }
            }
            other => other,
        })?;
        let Header { version } = serde_json::from_str(&text).map_err(malformed)?;
        if version != VERSION {
            let fault = format!("this slotwise reads baseline version {VERSION}, not {version}");
            return Err(invalid(1, 1, &fault));
        }
        let Body { findings } = serde_json::from_str(&text).map_err(malformed)?;
        Ok(Self::of(findings))
    }

    /// Replaces the file atomically. One finding a line, sorted, makes for short diffs.
    pub fn write(&self, path: &Path) -> io::Result<()> {
        let repeated = |(identity, &count): (&Identity, _)| {
            std::iter::repeat_n(format!("\n    {}", identity.to_line()), count)
        };
        let lines: Vec<_> = self.0.iter().flat_map(repeated).collect();
        let findings = lines.join(",");
        let text = format!("{{\n  \"version\": {VERSION},\n  \"findings\": [{findings}\n  ]\n}}\n");
        // Through a link, not over it.
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        // Whoever forgets the flag's value names a jar here.
        if path.exists()
            && !(path.is_file() && read_text(&path).is_ok_and(|old| !old.contains('\0')))
        {
            return Err(io::Error::other("it exists, and is not a text file"));
        }
        let mut file = AtomicWriteFile::open(path)?;
        file.write_all(text.as_bytes())?;
        file.commit()
    }

    /// Whether the baseline accounts for every finding of this identity among `current`.
    pub fn covers(&self, identity: &Identity, current: &Self) -> bool {
        self.count(identity) >= current.count(identity)
    }

    /// How many of the baseline's entries match nothing in `current`.
    pub fn stale(&self, current: &Self) -> usize {
        let surplus =
            |(identity, count): (_, &usize)| count.saturating_sub(current.count(identity));
        self.0.iter().map(surplus).sum()
    }

    fn count(&self, identity: &Identity) -> usize {
        self.0.get(identity).copied().unwrap_or(0)
    }
}
