//! Pairs of an old slot and a new one. Comparing the old frame with the new goes by these, since
//! a method has far fewer of them than it has variables.

use std::ops::Range;

use super::allocate::Layout;
use super::plan::Plan;
use super::subject::Subject;
use crate::buckets::bucket_ends;
use crate::classfile::{Kind, Slot};
use crate::flow::VarId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placement {
    pub old: Slot,
    pub new: Slot,
    pub kind: Kind,
}

pub struct Placements {
    /// Ordered by new slot.
    pub all: Vec<Placement>,
    by_new: BySlot,
    by_old: BySlot,
    of_variable: Vec<Option<usize>>,
}

impl Placements {
    pub fn new(subject: &Subject, plan: &Plan, layout: &Layout) -> Self {
        let variables = &subject.flow.variables;
        let placement = |id: VarId| {
            let new = layout.slot(id).filter(|_| plan.is_stored(id))?;
            Some(Placement {
                old: variables[id].slot,
                new,
                kind: variables[id].kind,
            })
        };
        let key = |placement: &Placement| (placement.new, placement.old, placement.kind as u8);
        let mut all: Vec<_> = variables
            .iter()
            .filter_map(|(id, _)| placement(id))
            .collect();
        all.sort_unstable_by_key(key);
        all.dedup();

        let of_variable = variables
            .iter()
            .map(|(id, _)| all.binary_search_by_key(&key(&placement(id)?), key).ok())
            .collect();
        Self {
            by_new: BySlot::new(&all, |placement| placement.new),
            by_old: BySlot::new(&all, |placement| placement.old),
            all,
            of_variable,
        }
    }

    /// None if the variable's stores are gone.
    pub fn of(&self, variable: VarId) -> Option<usize> {
        self.of_variable[variable.index()]
    }

    /// The placements that a write to these new slots destroys.
    #[inline]
    pub fn in_new(&self, slots: Range<usize>) -> impl Iterator<Item = usize> {
        self.by_new.covering(slots)
    }

    /// The placements that a write to these old slots destroyed.
    #[inline]
    pub fn in_old(&self, slots: Range<usize>) -> impl Iterator<Item = usize> {
        self.by_old.covering(slots)
    }
}

/// The placements that cover each slot, on one side.
struct BySlot {
    placements: Vec<u32>,
    /// Where those of each slot start, and where the last slot's end.
    starts: Vec<u32>,
}

impl BySlot {
    fn new(all: &[Placement], side: impl Fn(&Placement) -> Slot) -> Self {
        let span = |placement: &Placement| side(placement).span(placement.kind);
        let slots = all
            .iter()
            .map(|placement| span(placement).end)
            .max()
            .unwrap_or(0);
        let mut starts = bucket_ends(slots, all.iter().flat_map(span));
        let mut placements = vec![0; starts[slots] as usize];
        for (placement, index) in all.iter().zip(0..) {
            for slot in span(placement) {
                starts[slot] -= 1;
                placements[starts[slot] as usize] = index;
            }
        }
        Self { placements, starts }
    }

    /// One that covers two of the slots comes twice.
    #[inline]
    fn covering(&self, slots: Range<usize>) -> impl Iterator<Item = usize> {
        let start = |slot: usize| self.starts[slot.min(self.starts.len() - 1)] as usize;
        self.placements[start(slots.start)..start(slots.end)]
            .iter()
            .map(|&index| index as usize)
    }
}
