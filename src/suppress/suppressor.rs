//! One request to hide one rule name in one place, from the configuration or an annotation.

use std::fmt;

use serde::Serialize;

use crate::classfile::{Annotation, AnnotationValue, text};
use crate::config::{RulePattern, Suppression};
use crate::finding::Rule;

const OWN_ANNOTATION: &str = "SuppressSlotwise";
const SHARED_ANNOTATION: &str = "SuppressFBWarnings";

/// A suppression of one rule name in one place.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Suppressor {
    /// The annotation's simple name; none for a `[[suppress]]` table of the configuration.
    pub annotation: Option<&'static str>,
    /// The table's pattern, or the annotated class or method written as one.
    pub target: String,
    /// The rule's name as it was written.
    pub name: String,
    /// What the name stands for; nothing if it is misspelled.
    #[serde(skip)]
    pub(super) rules: Vec<Rule>,
}

impl Suppressor {
    pub(super) fn configured(table: &Suppression) -> impl Iterator<Item = Self> {
        table.rules.iter().map(|rules| Self {
            annotation: None,
            target: table.pattern.to_string(),
            name: rules.to_string(),
            rules: rules.rules().to_vec(),
        })
    }

    pub(super) fn annotated(annotation: &Annotation, target: &str) -> Vec<Self> {
        let descriptor = text(annotation.descriptor);
        let path = descriptor
            .strip_prefix('L')
            .and_then(|it| it.strip_suffix(';'));
        let kind = match path.and_then(|path| path.rsplit(['/', '$']).next()) {
            Some(OWN_ANNOTATION) => OWN_ANNOTATION,
            Some(SHARED_ANNOTATION) => SHARED_ANNOTATION,
            _ => return Vec::new(),
        };
        let mut names: Vec<_> = (annotation.values.iter())
            .filter_map(|element| match element {
                (b"value" | b"rule" | b"rules", AnnotationValue::String(name)) => Some(text(name)),
                _ => None,
            })
            .collect();
        if names.is_empty() {
            names.push("all".into());
        }
        let suppressor = |name: &str| {
            // SpotBugs' users write PINNED_PAST_SCOPE.
            let pattern = name.to_lowercase().replace('_', "-").parse::<RulePattern>();
            let rules = pattern.map_or(Vec::new(), |pattern| pattern.rules().to_vec());
            let names_a_rule = !rules.is_empty() && rules != Rule::ALL;
            (kind == OWN_ANNOTATION || names_a_rule).then(|| Self {
                annotation: Some(kind),
                target: target.to_owned(),
                name: name.to_owned(),
                rules,
            })
        };
        names.iter().filter_map(|name| suppressor(name)).collect()
    }
}

impl fmt::Display for Suppressor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { target, name, .. } = self;
        match self.annotation {
            Some(annotation) => write!(f, "@{annotation}(\"{name}\") on {target}"),
            None => write!(f, "[[suppress]] of `{name}` for {target}"),
        }
    }
}
