//! The `primaryLocationLineHash` by which GitHub follows an alert from one commit to the next.
//!
//! GitHub takes any text for it, but its `upload-sarif` action logs a warning for each value that
//! differs from the one that it computes (`src/fingerprints.ts` in github/codeql-action). So this
//! is that value: a hash of the text from the line's start on, and which of its equals the line is.

use std::iter;

use rustc_hash::FxHashMap;

/// How many UTF-16 units are hashed, not counting spaces and tabs.
const WINDOW: usize = 100;
const MULTIPLIER: u64 = 37;
const END_OF_FILE: u16 = u16::MAX;

/// The hashes of all lines of one file.
pub struct LineHashes(Vec<(u64, usize)>);

impl LineHashes {
    /// `text` has `\n` for every line's end.
    pub fn of(text: &str) -> Self {
        let visible = text.replace([' ', '\t'], "");
        let starts = iter::once(0).chain(visible.match_indices('\n').map(|(end, _)| end + 1));
        let mut occurrences = FxHashMap::default();
        let hash_at = |start: usize| {
            let units = visible[start..].encode_utf16().chain([END_OF_FILE]);
            let window = units.chain(iter::repeat(0)).take(WINDOW).map(u64::from);
            let hash = window.fold(0_u64, |hash, unit| {
                hash.wrapping_mul(MULTIPLIER).wrapping_add(unit)
            });
            let occurrence = occurrences.entry(hash).or_default();
            *occurrence += 1;
            (hash, *occurrence)
        };
        Self(starts.map(hash_at).collect())
    }

    /// Lines count from 1.
    pub fn line(&self, number: u32) -> Option<String> {
        let (hash, occurrence) = self.0.get((number as usize).checked_sub(1)?)?;
        Some(format!("{hash:x}:{occurrence}"))
    }
}
