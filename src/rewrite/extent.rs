//! Sets of instructions, and which slots are taken at each instruction.

use std::ops::Range;

use fixedbitset::FixedBitSet;
use smallvec::SmallVec;

use crate::classfile::InsnId;

/// A set of instructions, as ranges that are in order and do not touch.
#[derive(Clone, Debug, Default)]
pub struct Extent(SmallVec<[Range<InsnId>; 4]>);

impl Extent {
    pub fn of(ranges: &[Range<InsnId>]) -> Self {
        Self(ranges.into())
    }

    pub fn ranges(&self) -> &[Range<InsnId>] {
        &self.0
    }

    pub fn start(&self) -> Option<InsnId> {
        self.0.first().map(|range| range.start)
    }

    pub fn len(&self) -> usize {
        self.0
            .iter()
            .map(|range| range.end.index() - range.start.index())
            .sum()
    }

    pub fn insns(&self) -> impl DoubleEndedIterator<Item = InsnId> {
        self.0.iter().flat_map(|range| range.start.until(range.end))
    }

    pub fn contains(&self, id: InsnId) -> bool {
        self.meets(&(id..id.next()))
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        other.0.iter().any(|range| self.meets(range))
    }

    fn meets(&self, other: &Range<InsnId>) -> bool {
        let candidate = self.0.partition_point(|range| range.end <= other.start);
        self.0
            .get(candidate)
            .is_some_and(|range| range.start < other.end)
    }

    /// Adds a range that starts no earlier than any so far.
    pub fn push(&mut self, range: Range<InsnId>) {
        match self.0.last_mut() {
            Some(last) if last.end >= range.start => last.end = last.end.max(range.end),
            _ => self.0.push(range),
        }
    }

    /// Removes and returns the instructions from `at` on.
    pub fn split_off(&mut self, at: InsnId) -> Self {
        let later = self
            .0
            .iter()
            .filter(|range| range.end > at)
            .map(|range| range.start.max(at)..range.end)
            .collect();
        self.0.retain(|range| {
            range.end = range.end.min(at);
            range.start < at
        });
        Self(later)
    }

    pub fn insert(&mut self, id: InsnId) {
        let index = self.0.partition_point(|range| range.end < id);
        match &mut self.0[index..] {
            [range, next, ..] if range.end == id && next.start == id.next() => {
                range.end = next.end;
                self.0.remove(index + 1);
            }
            [range, ..] if range.start <= id.next() => {
                *range = range.start.min(id)..range.end.max(id.next());
            }
            _ => self.0.insert(index, id..id.next()),
        }
    }

    pub fn union(&self, other: &Self) -> Self {
        let mut all: SmallVec<[_; 8]> = self.0.iter().chain(&other.0).cloned().collect();
        all.sort_by_key(|range| range.start);
        let mut union = Self::default();
        all.into_iter().for_each(|range| union.push(range));
        union
    }
}

/// A bit for each slot at each instruction.
#[derive(Clone)]
pub struct Occupancy {
    bits: FixedBitSet,
    stride: usize,
}

impl Occupancy {
    pub fn new(slots: usize, end: InsnId) -> Self {
        let stride = end.index() + 1;
        Self {
            bits: FixedBitSet::with_capacity(slots * stride),
            stride,
        }
    }

    fn cells(
        stride: usize,
        slots: Range<usize>,
        extent: &Extent,
    ) -> impl Iterator<Item = Range<usize>> {
        slots.flat_map(move |slot| {
            let row = slot * stride;
            extent
                .0
                .iter()
                .map(move |range| row + range.start.index()..row + range.end.index())
        })
    }

    pub fn set(&mut self, slots: Range<usize>, extent: &Extent, taken: bool) {
        Self::cells(self.stride, slots, extent).for_each(|cells| self.bits.set_range(cells, taken));
    }

    pub fn is_free(&self, slots: Range<usize>, extent: &Extent) -> bool {
        !Self::cells(self.stride, slots, extent).any(|cells| self.bits.contains_any_in_range(cells))
    }

    pub fn is_taken(&self, slot: usize, id: InsnId) -> bool {
        self.bits.contains(slot * self.stride + id.index())
    }
}
