//! Marks the objects whose collection a weak reference or the like can tell.

use smallvec::SmallVec;

use super::changes::{Change, Effect};
use super::object::Object;
use super::{Heap, Link, ObjectId};
use crate::retention::flags::Traits;
use crate::retention::sketch::{Action, Step, ValueId};
use crate::retention::summary::Manner;

/// Bounds a search that is made for each part of an object.
const PARTS_EXAMINED: usize = 256;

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
        if self.space.graph.spread_traits().contains(Traits::WEAK) {
            self.observe_weakly_mingled();
            self.observe_weakly_stored();
            self.space.graph.spread_traits();
        }
        if self.throws_own(|thrown| thrown.reach.intersects(Traits::NOTICED)) {
            self.manner |= Manner::THROWS_HOLDER;
        }
    }

    pub(super) fn observe(&mut self, object: ObjectId, depth: Depth) {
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
                // The caller learns what goes into it from the summary.
                if self.is_summary() {
                    continue;
                }
            }
            met.extend(
                self.unchanged_strings(object)
                    .map(|operand| (operand, Depth::Object)),
            );
            let graph = &self.space.graph;
            for edge in graph.edges_from(object) {
                match edge.link {
                    Link::Is => met.push((edge.to, depth)),
                    // A part may be anything that went into its whole.
                    Link::PartOf | Link::ElementOf | Link::TakenFrom => {
                        met.push((edge.to, Depth::Contents));
                        met.extend(self.same_reads(object, edge.to).map(|other| (other, depth)));
                    }
                    // What is only guessed to hold something may as well be it.
                    Link::Holds | Link::Views
                        if depth == Depth::Contents || !edge.is_sure && edge.at.is_none() =>
                    {
                        met.push((edge.to, depth))
                    }
                    Link::Holds | Link::Views | Link::Has => {}
                }
            }
        }
    }

    /// A method that gives a string may give back one that it got, as `toLowerCase` and `valueOf` do.
    fn unchanged_strings(&self, result: ObjectId) -> impl Iterator<Item = ObjectId> {
        let graph = &self.space.graph;
        let call = self
            .step(result)
            .filter(|step| step.action == Action::Call && graph[result].is_plain);
        let operands = call
            .map_or(&[][..], |call| self.sketch.operands(call))
            .iter();
        operands
            .map(|&operand| operand.into())
            .filter(move |&operand| graph[operand].type_key == graph[result].type_key)
    }

    /// The other parts of `whole` that come from the same field or method as `part`.
    fn same_reads(&self, part: ObjectId, whole: ObjectId) -> impl Iterator<Item = ObjectId> {
        let read = |object| self.step(object).map(Step::dependency);
        let parts = self
            .space
            .graph
            .edges_from(whole)
            .take(PARTS_EXAMINED)
            .filter(|edge| edge.link == Link::Has);
        parts
            .map(|edge| edge.to)
            .filter(move |&other| read(other) == read(part))
    }

    /// In a large program, nearly every exception from elsewhere leads to something watched.
    fn throws_own(&self, is_such: impl Fn(&Object) -> bool) -> bool {
        let graph = &self.space.graph;
        let mut thrown = self
            .space
            .thrown
            .iter()
            .flat_map(|&thrown| graph.origins(thrown));
        thrown.any(|thrown| is_such(&graph[thrown]) && self.is_new(thrown))
    }

    /// Whether a handler may get something that holds what must be kept.
    pub fn may_catch_holder(&self) -> bool {
        self.manner.contains(Manner::THROWS_HOLDER)
    }

    fn observe_caught(&mut self) {
        let sketch = self.sketch;
        if self.throws_own(|thrown| thrown.observed == Some(Depth::Object)) {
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
