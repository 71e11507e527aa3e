//! A bit set whose first word lies inline.
//!
//! An analysis has a set for each block, and nearly all fit in one word. On the heap, as in
//! `fixedbitset`, making and copying them takes longer than the analysis.

use std::ops::Range;

const WORD: usize = u64::BITS as usize;

/// Sets that meet in one operation must have been made with the same capacity.
#[derive(Debug, Default, Eq)]
pub struct Bits {
    first: u64,
    rest: Box<[u64]>,
}

impl Clone for Bits {
    #[inline]
    fn clone(&self) -> Self {
        let rest = if self.rest.is_empty() {
            Box::default()
        } else {
            self.rest.clone()
        };
        Self {
            first: self.first,
            rest,
        }
    }

    #[inline]
    fn clone_from(&mut self, other: &Self) {
        self.first = other.first;
        if !other.rest.is_empty() {
            self.rest.copy_from_slice(&other.rest);
        }
    }
}

impl PartialEq for Bits {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.first == other.first && (self.rest.is_empty() || self.rest == other.rest)
    }
}

impl Extend<usize> for Bits {
    fn extend<I: IntoIterator<Item = usize>>(&mut self, bits: I) {
        bits.into_iter().for_each(|bit| self.insert(bit));
    }
}

impl Bits {
    #[inline]
    pub fn with_capacity(bits: usize) -> Self {
        let rest = if bits <= WORD {
            Box::default()
        } else {
            vec![0; (bits - 1) / WORD].into()
        };
        Self { first: 0, rest }
    }

    #[inline]
    fn word_mut(&mut self, index: usize) -> &mut u64 {
        match index.checked_sub(1) {
            None => &mut self.first,
            Some(later) => &mut self.rest[later],
        }
    }

    #[inline]
    pub fn contains(&self, bit: usize) -> bool {
        let word = (bit / WORD)
            .checked_sub(1)
            .map_or(self.first, |later| self.rest[later]);
        word >> (bit % WORD) & 1 == 1
    }

    #[inline]
    pub fn set(&mut self, bit: usize, is_in: bool) {
        let word = self.word_mut(bit / WORD);
        *word = *word & !(1 << (bit % WORD)) | u64::from(is_in) << (bit % WORD);
    }

    #[inline]
    pub fn insert(&mut self, bit: usize) {
        self.set(bit, true);
    }

    #[inline]
    pub fn remove(&mut self, bit: usize) {
        self.set(bit, false);
    }

    #[inline]
    pub fn set_range(&mut self, Range { mut start, end }: Range<usize>, is_in: bool) {
        while start < end {
            let count = (end - start).min(WORD - start % WORD);
            let mask = u64::MAX >> (WORD - count) << (start % WORD);
            let word = self.word_mut(start / WORD);
            *word = if is_in { *word | mask } else { *word & !mask };
            start += count;
        }
    }

    #[inline]
    pub fn clear(&mut self) {
        self.first = 0;
        if !self.rest.is_empty() {
            self.rest.fill(0);
        }
    }

    /// Replaces each word by `operation` of it and the other's, and tells whether any changed.
    #[inline]
    pub fn combine(&mut self, other: &Self, operation: impl Fn(u64, u64) -> u64) -> bool {
        let mut changes = 0;
        let mut apply = |ours: &mut u64, theirs: u64| {
            changes |= std::mem::replace(ours, operation(*ours, theirs)) ^ *ours;
        };
        apply(&mut self.first, other.first);
        for (ours, &theirs) in self.rest.iter_mut().zip(&other.rest) {
            apply(ours, theirs);
        }
        changes != 0
    }

    /// The join of a "may" analysis. Tells whether the set grew.
    #[inline]
    pub fn unite(&mut self, other: &Self) -> bool {
        self.combine(other, |ours, theirs| ours | theirs)
    }

    /// In ascending order.
    #[inline]
    pub fn ones(&self) -> impl Iterator<Item = usize> {
        let (mut word, mut rest, mut base) = (self.first, self.rest.iter(), 0);
        std::iter::from_fn(move || {
            while word == 0 {
                (word, base) = (*rest.next()?, base + WORD);
            }
            let lowest = word.trailing_zeros() as usize;
            word &= word - 1;
            Some(base + lowest)
        })
    }
}

#[cfg(test)]
mod tests {
    use fixedbitset::FixedBitSet;

    use super::*;

    #[test]
    fn it_agrees_with_fixedbitset() {
        let mut random = fastrand::Rng::with_seed(7);
        for size in [1, 63, 64, 65, 128, 129, 300] {
            let (mut ours, mut theirs) =
                (Bits::with_capacity(size), FixedBitSet::with_capacity(size));
            for _ in 0..300 {
                let (before, theirs_before) = (ours.clone(), theirs.clone());
                let (bit, start, is_in) =
                    (random.usize(..size), random.usize(..=size), random.bool());
                let range = start..random.usize(start..=size);
                ours.set_range(range.clone(), is_in);
                theirs.set_range(range, is_in);
                ours.set(bit, !is_in);
                theirs.set(bit, !is_in);
                assert!(ours.ones().eq(theirs.ones()));
                assert!((0..size).all(|bit| ours.contains(bit) == theirs[bit]));
                assert_eq!(ours == before, theirs == theirs_before);

                let mut union = Bits::with_capacity(size);
                union.clone_from(&before);
                assert_eq!(union.unite(&ours), !theirs.is_subset(&theirs_before));
                assert!(union.ones().eq((&theirs | &theirs_before).ones()));
                union.clear();
                assert_eq!(union.ones().next(), None);
            }
        }
    }
}
