//! Patterns that pick classes, methods and rules.
//!
//! Only `*` and `?` are special, since the other characters of a glob occur in descriptors.

use std::fmt;
use std::str::FromStr;

use globset::{GlobBuilder, GlobMatcher};
use serde::Deserialize;

use crate::finding::{Rule, UnknownRule};

/// Keeps a name that is all dollar signs from costing its length squared.
const MAX_NESTING: usize = 64;

/// Picks classes or methods: `com.acme.*`, `com.acme.Job#run`, `*#parse([B)V`.
///
/// `*` matches any run of characters, dots too. A class stands for its nested classes as well.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Pattern {
    text: String,
    class: GlobMatcher,
    /// Matches a name followed by its descriptor.
    method: Option<GlobMatcher>,
}

/// Text that is not a [`Pattern`].
#[derive(Debug, thiserror::Error)]
#[error("`{0}` is not a pattern; write CLASS or CLASS#METHOD, such as com.acme.* or *Job#run")]
pub struct InvalidPattern(String);

impl Pattern {
    /// Whether the pattern has a `#METHOD` part.
    pub(crate) fn names_methods(&self) -> bool {
        self.method.is_some()
    }

    /// Whether the pattern picks all of the class of this dotted name.
    pub(crate) fn covers_class(&self, class: &str) -> bool {
        let outer_classes = class.match_indices('$').map(|(end, _)| &class[..end]);
        let mut names = outer_classes.take(MAX_NESTING).chain([class]);
        self.method.is_none() && names.any(|name| self.class.is_match(name))
    }

    /// Whether the class at this path or entry may be one that the pattern names. Where its
    /// package starts is unknown: `BOOT-INF/classes/a/B.class` holds `a.B`.
    pub(crate) fn fits_path(&self, path: &str) -> bool {
        let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
        let dotted = stem.replace(['/', '\\'], ".");
        let starts = stem.rmatch_indices(['/', '\\']).map(|(at, _)| at + 1);
        let mut names = starts.take(MAX_NESTING).chain([0]).map(|at| &dotted[at..]);
        names.any(|name| self.class.is_match(name) || self.covers_class(name))
    }

    /// Whether its `#METHOD` part matches a name followed by a descriptor.
    fn fits_method(&self, method: &str) -> bool {
        self.method
            .as_ref()
            .is_some_and(|pattern| pattern.is_match(method))
    }

    /// Whether the pattern picks a method, given as its name followed by its descriptor.
    pub(crate) fn covers_method(&self, class: &str, method: &str) -> bool {
        self.covers_class(class) || self.fits_method(method) && self.class.is_match(class)
    }
}

impl FromStr for Pattern {
    type Err = InvalidPattern;

    fn from_str(text: &str) -> Result<Self, InvalidPattern> {
        let compile = |part: &str| wildcard(part).ok_or_else(|| InvalidPattern(text.to_owned()));
        let (class, method) = match text.split_once('#') {
            None => (text, None),
            Some((class, method)) if method.contains('(') || method.is_empty() => {
                (class, Some(compile(method)?))
            }
            Some((class, name)) => (class, Some(compile(&format!("{name}(*"))?)),
        };
        Ok(Self {
            text: text.to_owned(),
            class: compile(&class.replace('/', "."))?,
            method,
        })
    }
}

impl TryFrom<String> for Pattern {
    type Error = InvalidPattern;

    fn try_from(text: String) -> Result<Self, InvalidPattern> {
        text.parse()
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// The rules that a name stands for: one rule, `all`, or a prefix and a star, as in `pinned-*`.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct RulePattern {
    text: String,
    rules: Vec<Rule>,
}

impl RulePattern {
    /// The rules named; at least one.
    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    /// The list that a suppression has when it names no rule.
    pub(super) fn all() -> Vec<Self> {
        vec![Self {
            text: "all".to_owned(),
            rules: Rule::ALL.to_vec(),
        }]
    }
}

impl fmt::Display for RulePattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl FromStr for RulePattern {
    type Err = UnknownRule;

    fn from_str(text: &str) -> Result<Self, UnknownRule> {
        let name = text.to_ascii_lowercase();
        let named = |rule: &Rule| match name.strip_suffix('*') {
            Some(prefix) => rule.name().starts_with(prefix),
            None => name == "all" || name == rule.name(),
        };
        let rules: Vec<_> = Rule::ALL.into_iter().filter(named).collect();
        if rules.is_empty() {
            return Err(UnknownRule(text.to_owned()));
        }
        Ok(Self {
            text: text.to_owned(),
            rules,
        })
    }
}

impl TryFrom<String> for RulePattern {
    type Error = UnknownRule;

    fn try_from(text: String) -> Result<Self, UnknownRule> {
        text.parse()
    }
}

fn wildcard(pattern: &str) -> Option<GlobMatcher> {
    let mut glob = String::new();
    for character in pattern.chars() {
        match character {
            '*' if glob.ends_with('*') => {}
            '[' | ']' | '{' | '}' | '\\' => glob.extend(['\\', character]),
            _ => glob.push(character),
        }
    }
    let built = GlobBuilder::new(&glob).backslash_escape(true).build().ok();
    Some(built.filter(|_| !glob.is_empty())?.compile_matcher())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn covers(pattern: &str, class: &str, method: &str) -> bool {
        let pattern: Pattern = pattern.parse().unwrap();
        pattern.covers_method(class, &format!("{method}([B)V"))
    }

    #[test]
    fn a_class_stands_for_its_methods_and_nested_classes() {
        for pattern in ["a.b.Job", "a/b/Job", "a.*", "a.**", "*.J?b"] {
            assert!(covers(pattern, "a.b.Job", "run"), "{pattern}");
            assert!(covers(pattern, "a.b.Job$1", "run"), "{pattern}");
        }
        assert!(!covers("a.b.Job", "a.b.Jobs", "run"));
        assert!(!covers("Job", "a.b.Job", "run"));
    }

    #[test]
    fn a_method_is_picked_by_name_or_with_its_descriptor() {
        assert!(covers("Job#run", "Job", "run"));
        assert!(covers("*#r*", "Job", "run"));
        assert!(covers("Job#run([B)V", "Job", "run"));
        assert!(!covers("Job#run()V", "Job", "run"));
        assert!(!covers("Job#run", "Job", "runAll"));
        assert!(!covers("Job#run", "Job$Step", "run"));
    }

    #[test]
    fn an_empty_part_is_refused() {
        for text in ["", "#run", "Job#"] {
            assert!(text.parse::<Pattern>().is_err(), "{text}");
        }
    }
}
