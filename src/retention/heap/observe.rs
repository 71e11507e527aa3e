//! Marks the objects whose collection a weak reference or the like can tell.

use smallvec::SmallVec;

use super::changes::{Change, Effect, Route};
use super::{Heap, Link, ObjectId};
use crate::retention::flags::Traits;
use crate::retention::sketch::{Action, ValueId};
use crate::retention::summary::Manner;

/// What is made observable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    Object,
    /// The object, or anything in it.
    Contents,
}

impl Heap<'_> {
    /// Spreads traits, once all stores are known, with the news of what is observed.
    pub(super) fn spread(&mut self) {
        for index in 0..self.space.changes.len() {
            if let Change {
                target,
                effect: Effect::Observe(depth),
                ..
            } = self.space.changes[index]
            {
                self.observe(target, depth);
            }
        }
        self.observe_caught();
        // Null and the like stand for many values, and none of them is worth keeping.
        for fixed in &mut self.space.graph.objects[..ValueId::FIXED] {
            (fixed.traits, fixed.reach) = Default::default();
        }
        self.space.graph.spread_traits();
        if self.observe_weakly_stored() {
            self.space.graph.spread_traits();
        }
    }

    fn observe(&mut self, object: ObjectId, depth: Depth) {
        let mut met = SmallVec::<[_; 8]>::from_slice(&[(object, depth)]);
        while let Some((object, depth)) = met.pop() {
            let known = &mut self.space.graph[object];
            if object.index() < ValueId::FIXED || known.observed >= Some(depth) {
                continue;
            }
            known.observed = Some(depth);
            known.traits |= Traits::OBSERVED;
            if depth == Depth::Contents && self.parameter_index(object).is_some() {
                self.manner |= Manner::OBSERVES_CONTENTS;
            }
            met.extend(
                self.space
                    .graph
                    .edges_from(object)
                    .filter_map(|edge| match edge.link {
                        Link::Is => Some((edge.to, depth)),
                        // An element may be any of those that went into its container.
                        Link::ElementOf | Link::TakenFrom => Some((edge.to, Depth::Contents)),
                        Link::Holds | Link::Views if depth == Depth::Contents => {
                            Some((edge.to, depth))
                        }
                        Link::PartOf if !edge.is_sure => Some((edge.to, Depth::Contents)),
                        Link::Holds | Link::Views | Link::PartOf | Link::Has => None,
                    }),
            );
        }
    }

    /// Tells whether anything is put into a weak collection.
    fn observe_weakly_stored(&mut self) -> bool {
        let mut observed = false;
        for index in 0..self.space.changes.len() {
            let Change {
                target,
                route,
                effect,
                ..
            } = self.space.changes[index];
            let container = &self.space.graph[target];
            if let Effect::Store { object, .. } = effect
                && route != Route::Direct
                && (container.traits | container.contents).contains(Traits::WEAK)
            {
                // It may be a collection of keys.
                self.observe(object, Depth::Contents);
                observed = true;
            }
        }
        observed
    }

    fn observe_caught(&mut self) {
        let sketch = self.sketch;
        let graph = &self.space.graph;
        let mut thrown = self
            .space
            .thrown
            .iter()
            .flat_map(|&thrown| graph.origins(thrown));
        if thrown.any(|thrown| graph[thrown].traits.contains(Traits::OBSERVED)) {
            self.manner |= Manner::THROWS_OBSERVED;
        }
        if self.manner.contains(Manner::THROWS_OBSERVED)
            && let Some((caught, _)) = sketch
                .iter()
                .find(|(_, step)| step.action == Action::Caught)
        {
            self.observe(caught.into(), Depth::Object);
        }
    }
}
