//! How a finding is recognised in a later run: by nothing that an unrelated edit changes, so by no
//! path, line, offset, slot or compiler-made number.

use serde::{Deserialize, Serialize};

use crate::finding::Finding;

/// What stays the same about a finding while the code around it changes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Identity {
    pub(super) class: String,
    /// The name and descriptor of the method that a person wrote: for a lambda, the one around it.
    pub(super) method: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) lambda: bool,
    /// Text, so that a baseline outlives a rule.
    pub(super) rule: String,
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

    pub(super) fn to_line(&self) -> String {
        serde_json::to_string(self).expect("strings and numbers always serialise")
    }
}

/// Drops the numbers that compilers give to lambdas, anonymous classes and temporaries:
/// `Job$2` becomes `Job$`.
pub(super) fn without_numbers(name: &str) -> String {
    let mut after_dollar = false;
    let keep = |character: &char| {
        let is_number = after_dollar && character.is_ascii_digit();
        after_dollar = is_number || *character == '$';
        !is_number
    };
    name.chars().filter(keep).collect()
}
