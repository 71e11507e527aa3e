//! Which slots are taken at each instruction.

use std::ops::Range;

use fixedbitset::FixedBitSet;

use crate::classfile::InsnId;
use crate::flow::Extent;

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
                .ranges()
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
