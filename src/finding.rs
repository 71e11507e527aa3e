//! What a rule reports: plain data that every output format can draw from.
//!
//! Names and texts hold whatever the class file held. Each format escapes them for its medium.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A check that slotwise makes. `slotwise explain` prints a page for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "&str", try_from = "String")]
#[non_exhaustive]
pub enum Rule {
    /// A slot holds a large value although its variable's block has ended, or it never had a name.
    PinnedPastScope,
    /// A variable in scope holds a large value that is never read again.
    PinnedAfterLastUse,
    /// The old value is held while its successor is built.
    PinnedDuringReplacement,
    /// A loop holds its previous item while it blocks for the next.
    PinnedWhileWaiting,
    /// A weak entry's value holds its key, so the entry never goes.
    HoldsOwnKey,
    /// A frame has many more slots than it needs.
    OversizedFrame,
    /// A recursive method's frame has more slots than it needs.
    RecursiveFrame,
    /// A store that nothing reads, and that releases no reference.
    DeadStore,
    /// The program relies on an unread local that the JIT may drop.
    FragileKeepAlive,
}

impl Rule {
    /// Every rule, in the order of the manual.
    pub const ALL: [Self; 9] = [
        Self::PinnedPastScope,
        Self::PinnedAfterLastUse,
        Self::PinnedDuringReplacement,
        Self::PinnedWhileWaiting,
        Self::HoldsOwnKey,
        Self::OversizedFrame,
        Self::RecursiveFrame,
        Self::DeadStore,
        Self::FragileKeepAlive,
    ];

    /// The name used in reports, the configuration and suppressions.
    pub const fn name(self) -> &'static str {
        match self {
            Self::PinnedPastScope => "pinned-past-scope",
            Self::PinnedAfterLastUse => "pinned-after-last-use",
            Self::PinnedDuringReplacement => "pinned-during-replacement",
            Self::PinnedWhileWaiting => "pinned-while-waiting",
            Self::HoldsOwnKey => "holds-own-key",
            Self::OversizedFrame => "oversized-frame",
            Self::RecursiveFrame => "recursive-frame",
            Self::DeadStore => "dead-store",
            Self::FragileKeepAlive => "fragile-keep-alive",
        }
    }

    /// Whether the rule runs when the configuration does not mention it.
    pub const fn is_on_by_default(self) -> bool {
        !matches!(self, Self::DeadStore | Self::FragileKeepAlive)
    }

    /// Whether the rule reports memory that a slot keeps alive.
    pub fn is_retention(self) -> bool {
        self.name().starts_with("pinned-")
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl From<Rule> for &str {
    fn from(rule: Rule) -> Self {
        rule.name()
    }
}

/// A name that belongs to no [`Rule`].
#[derive(Debug, thiserror::Error)]
#[error("unknown rule `{0}`; the rules are {rules}", rules = Rule::ALL.map(Rule::name).join(", "))]
pub struct UnknownRule(pub(crate) String);

impl FromStr for Rule {
    type Err = UnknownRule;

    fn from_str(name: &str) -> Result<Self, UnknownRule> {
        let rule = Self::ALL
            .into_iter()
            .find(|rule| rule.name().eq_ignore_ascii_case(name));
        rule.ok_or_else(|| UnknownRule(name.to_owned()))
    }
}

impl TryFrom<String> for Rule {
    type Error = UnknownRule;

    fn try_from(name: String) -> Result<Self, UnknownRule> {
        name.parse()
    }
}

/// How much a finding matters, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Worth knowing; does not fail a build by default.
    Note,
    /// For retention: the size grows with the program's input.
    Warning,
    /// For retention: the size is proved to reach the threshold.
    Error,
}

impl Severity {
    /// The lower-case word used in reports.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// One problem in one method.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The rule that found it.
    pub rule: Rule,
    /// How much it matters.
    pub severity: Severity,
    /// The dotted binary name of the class, such as `com.acme.Job$Step`.
    pub class: String,
    /// The method's name.
    pub method: String,
    /// The method's descriptor, such as `([B)V`.
    pub descriptor: String,
    /// The source line to show first: one of the lines of `marks`.
    pub line: Option<u32>,
    /// The slot concerned; none for a finding about the whole frame.
    pub slot: Option<u16>,
    /// The variable's name; none for a hidden slot, or without debug information.
    pub variable: Option<String>,
    /// The size of what is held, where it is known.
    pub bytes: Option<u64>,
    /// One sentence on what is wrong, without the class, the method or a line.
    pub message: String,
    /// Where the value comes from, such as `new byte[]` or `Files.readAllBytes`. Baselines tell
    /// findings apart by it, so it holds no line, offset or slot.
    pub origin: Option<String>,
    /// Why the value is taken to be large.
    pub evidence: Option<String>,
    /// The instructions that tell the story.
    pub marks: Vec<Mark>,
    /// What to do.
    pub fix: Fix,
}

/// An instruction that a finding points at.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Mark {
    /// Its part in the finding.
    pub role: Role,
    /// Its offset in the method's code.
    pub pc: u32,
    /// Its line in the class's own source file.
    pub line: Option<u32>,
    /// A few words to print beside it, such as "last use of `data`".
    pub label: String,
}

/// The part that an instruction plays in a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Role {
    /// The value is made or stored here.
    Origin,
    /// The value is read here for the last time.
    LastUse,
    /// This is where it hurts: the wait, the allocation, the recursive call.
    Hazard,
}

/// How to get rid of a finding.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Fix {
    /// What a person can change in the source.
    pub advice: String,
    /// Whether `slotwise rewrite` fixes it by default, without a change to the source.
    pub by_rewrite: bool,
    /// If it does not: the flags with either of which it does, the narrowest first. They are
    /// `--release=PATTERN` and `--jit-lifetimes`.
    pub flags: Vec<String>,
    /// If it does not: what stands in the way, where there is more to say.
    pub obstacle: Option<String>,
    /// How to accept the finding instead.
    pub suppress: String,
}
