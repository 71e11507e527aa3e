//! Marks what goes into a weak collection, or may, as observed, and tells where one is handed on.

use super::changes::{Change, Effect, Route};
use super::observe::Depth;
use super::{Heap, ObjectId, Place};
use crate::retention::flags::{Operands, Traits};
use crate::retention::sketch::{Action, Step, ValueId};
use crate::retention::summary::Manner;

/// Enough for `Optional.of(synchronizedSet(newSetFromMap(new WeakHashMap<>())))`.
const WRAPPERS: usize = 3;

impl Heap<'_> {
    pub(super) fn observe_weakly_stored(&mut self) {
        for index in 0..self.space.changes.len() {
            let Change {
                target,
                route,
                effect,
                ..
            } = self.space.changes[index];
            let container = &self.space.graph[target];
            if let Effect::Store { object, place, .. } = effect
                && (route != Route::Direct
                    || container.traits.contains(Traits::WEAK) && !matches!(place, Place::Field(_)))
                && (container.traits | container.contents).contains(Traits::WEAK)
            {
                // It may be a collection of keys.
                self.observe(object, Depth::Contents);
            }
        }
    }

    /// Code that is not seen, and is given a weak collection, may fill it and may return it.
    /// A copy of a view of its keys is what keeps them.
    pub(super) fn observe_weakly_mingled(&mut self) {
        let sketch = self.sketch;
        for (result, call) in sketch.iter().filter(|(_, it)| it.action == Action::Call) {
            let manner = self.facts.summary(call.symbol()).manner;
            // A copy of such a view is only guessed to hold it, and a guess does not pass on `WEAK`.
            if manner.contains(Manner::NARROWS) && self.has_weak(result) {
                self.space.graph[result.into()].traits |= Traits::SHELVED;
            }
            let operands = sketch.operands(call);
            let weak = operands.iter().rposition(|&it| self.has_weak(it));
            let Some(weak) = weak.filter(|_| manner.contains(Manner::MINGLES)) else {
                continue;
            };
            for (index, &operand) in operands.iter().enumerate() {
                if index != weak && self.is_reference(operand) {
                    self.observe(operand.into(), Depth::Contents);
                }
            }
            let result = &mut self.space.graph[result.into()];
            if result.type_key.is_reference() && !result.is_plain {
                result.contents |= Traits::WEAK;
                result.reach |= Traits::WEAK;
            }
        }
    }

    /// Whether the object is a new weak collection, a factory of them, or a library's view or
    /// container of either. In a large program, much else has one somewhere deep inside.
    #[inline]
    pub(super) fn brings_weak(&self, object: ObjectId) -> bool {
        self.space.graph[object].reach.contains(Traits::WEAK) && self.wraps_weak(object, WRAPPERS)
    }

    /// Whether storing the object makes `target` a container of weak collections for other methods.
    #[inline]
    pub(super) fn shelves_weak(&self, object: ObjectId, target: ObjectId) -> bool {
        let is_static = |read: &Step| {
            read.action == Action::Get && self.sketch.operands(read) == [ValueId::WORLD]
        };
        // One without a step is what a lambda makes, as for `computeIfAbsent`.
        self.brings_weak(object)
            || self.space.graph[object].traits.contains(Traits::WEAK)
                && (self.step(object).is_none() || self.step(target).is_some_and(is_static))
    }

    fn wraps_weak(&self, object: ObjectId, wrappers: usize) -> bool {
        let (graph, Some(step)) = (&self.space.graph, self.step(object)) else {
            return false;
        };
        let is_weak = graph[object].traits.contains(Traits::WEAK);
        let operands = self.sketch.operands(step).iter();
        let is_librarys = || !self.facts.is_derived(self.facts.callee(step.symbol()).node);
        match step.action {
            Action::New => is_weak,
            Action::Call | Action::Lambda if operands.clone().all(|&it| !self.is_reference(it)) => {
                is_weak && self.is_new(object)
            }
            Action::Call if !is_librarys() => false,
            Action::Call | Action::Merge if wrappers > 0 => operands
                .take(Operands::DISTINCT)
                .any(|&it| self.wraps_weak(it.into(), wrappers - 1)),
            _ => false,
        }
    }

    fn has_weak(&self, value: ValueId) -> bool {
        let object = &self.space.graph[value.into()];
        (object.traits | object.contents).contains(Traits::WEAK)
    }
}
