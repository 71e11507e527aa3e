//! Baselines: the findings that a project has accepted for now.
//!
//! A finding is known by its [`Identity`]. Findings that share one cannot be told apart, so when
//! there are more of them than the baseline lists, all are reported. Modules may share a baseline,
//! so a run judges only the entries within its [`Coverage`].

mod coverage;
mod file;
mod identity;
mod lock;

use std::collections::BTreeMap;

pub use coverage::Coverage;
pub use identity::Identity;

/// Accepted findings, each with the number of times that it occurs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Baseline(BTreeMap<Identity, usize>);

impl Baseline {
    pub fn of(identities: impl IntoIterator<Item = Identity>) -> Self {
        let mut counts = BTreeMap::new();
        for identity in identities {
            *counts.entry(identity).or_default() += 1;
        }
        Self(counts)
    }

    /// The number of entries.
    pub fn total(&self) -> usize {
        self.0.values().sum()
    }

    /// Whether the baseline accounts for every finding of this identity among `current`.
    pub fn covers(&self, identity: &Identity, current: &Self) -> bool {
        self.count(identity) >= current.count(identity)
    }

    /// How many entries were looked for, and match nothing in `current`.
    pub fn stale(&self, current: &Self, coverage: &Coverage) -> usize {
        let unmatched = self.unmatched(current);
        let stale = unmatched.filter(|(identity, _)| coverage.includes(identity));
        stale.map(|(_, surplus)| surplus).sum()
    }

    /// `current`, and the entries that its run did not look for.
    pub fn renewed(&self, current: &Self, coverage: &Coverage) -> Self {
        let mut renewed = current.clone();
        for (identity, surplus) in self.unmatched(current) {
            if !coverage.includes(identity) {
                *renewed.0.entry(identity.clone()).or_default() += surplus;
            }
        }
        renewed
    }

    /// The identities that have more entries than `current` has findings, and how many more.
    fn unmatched(&self, current: &Self) -> impl Iterator<Item = (&Identity, usize)> {
        let entries = self.0.iter();
        entries
            .map(|(identity, count)| (identity, count.saturating_sub(current.count(identity))))
            .filter(|&(_, surplus)| surplus > 0)
    }

    fn count(&self, identity: &Identity) -> usize {
        self.0.get(identity).copied().unwrap_or(0)
    }
}
