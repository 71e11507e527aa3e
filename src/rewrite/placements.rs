//! Pairs of an old slot and a new one. Comparing the old frame with the new goes by these, since
//! a method has far fewer of them than it has variables.

use std::ops::Range;

use super::allocate::Layout;
use super::plan::Plan;
use super::subject::Subject;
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
    /// Indexes into `all`, ordered by old slot.
    by_old: Vec<usize>,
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
        let mut by_old: Vec<_> = (0..all.len()).collect();
        by_old.sort_by_key(|&index| all[index].old);
        let of_variable = variables
            .iter()
            .map(|(id, _)| all.binary_search_by_key(&key(&placement(id)?), key).ok())
            .collect();
        Self {
            all,
            by_old,
            of_variable,
        }
    }

    /// None if the variable's stores are gone.
    pub fn of(&self, variable: VarId) -> Option<usize> {
        self.of_variable[variable.index()]
    }

    /// The placements that a write to these new slots destroys.
    pub fn in_new(&self, slots: Range<usize>) -> impl Iterator<Item = usize> {
        let first = self
            .all
            .partition_point(|placement| placement.new.index() + 1 < slots.start);
        self.overlapping(first..self.all.len(), slots, |placement| placement.new)
    }

    /// The placements that a write to these old slots destroyed.
    pub fn in_old(&self, slots: Range<usize>) -> impl Iterator<Item = usize> {
        let first = self
            .by_old
            .partition_point(|&index| self.all[index].old.index() + 1 < slots.start);
        self.overlapping(self.by_old[first..].iter().copied(), slots, |placement| {
            placement.old
        })
    }

    fn overlapping(
        &self,
        ordered: impl Iterator<Item = usize>,
        slots: Range<usize>,
        side: impl Fn(&Placement) -> Slot,
    ) -> impl Iterator<Item = usize> {
        ordered
            .map(move |index| (index, side(&self.all[index]).span(self.all[index].kind)))
            .take_while(move |(_, span)| span.start < slots.end)
            .filter_map(move |(index, span)| (span.end > slots.start).then_some(index))
    }
}
