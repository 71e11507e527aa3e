//! Marks what goes into a weak collection, or may, as observed.

use super::changes::{Change, Effect, Route};
use super::observe::Depth;
use super::{Heap, Place};
use crate::retention::flags::Traits;
use crate::retention::sketch::{Action, ValueId};
use crate::retention::summary::Manner;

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
    pub(super) fn observe_weakly_mingled(&mut self) {
        let sketch = self.sketch;
        for (result, call) in sketch.iter().filter(|(_, it)| it.action == Action::Call) {
            let manner = self.facts.summary(call.symbol()).manner;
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

    fn has_weak(&self, value: ValueId) -> bool {
        let object = &self.space.graph[value.into()];
        (object.traits | object.contents).contains(Traits::WEAK)
    }
}
