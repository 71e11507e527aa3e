//! What an evaluation shows about other members: what goes into fields, and what callees are given.

use super::observe::Depth;
use super::{Argument, Effect, Heap, Place, Site, Without};
use crate::retention::flags::{Operands, Traits};
use crate::retention::link::NodeId;
use crate::retention::sketch::{Action, Step, ValueId};
use crate::retention::summary::{Amount, HazardKind};

#[derive(Clone, Copy, Debug)]
pub enum Lesson {
    /// The field may hold something with these traits.
    FieldHolds(NodeId, Traits),
    FieldIs(NodeId, Amount),
    /// The callee gets something for these operands that must be kept.
    MustKeep(NodeId, Operands),
    /// The callee may put a weak collection that it is given into a field.
    GetsWeak(NodeId, Weak),
}

/// The operands of a call that are or hold a weak collection, and the lambdas that make one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Weak {
    pub collections: Operands,
    pub factories: Operands,
}

/// What the second pass may find in a method.
#[derive(Clone, Copy, Debug, Default)]
pub struct Prospects {
    pub has_hazard: bool,
    pub may_pin: bool,
    /// Whether it makes an array or fills a container of unknown size.
    pub has_unsized: bool,
}

impl Heap<'_> {
    pub fn prospects(&self) -> Prospects {
        let has_hazard = self
            .space
            .sites
            .iter()
            .any(|site| site.hazard.is_reportable());
        let has_unsized = self
            .space
            .graph
            .objects
            .iter()
            .any(|object| object.traits.contains(Traits::UNSIZED));
        Prospects {
            has_hazard,
            may_pin: has_hazard && self.may_pin(),
            has_unsized,
        }
    }

    /// Whether something large, or a worker's item, can meet a hazard here or in a callee.
    fn may_pin(&self) -> bool {
        let mut sites = self
            .space
            .sites
            .iter()
            .filter(|site| site.hazard.is_reportable());
        let has_item = || {
            self.space
                .graph
                .objects
                .iter()
                .any(|object| object.traits.contains(Traits::ITEM))
        };
        let may_idle =
            |site: &Site| site.hazard.kind == HazardKind::Wait && self.sketch.is_in_loop(site.at);
        sites
            .clone()
            .any(|site| self.has_something_large() || site.size.is_large(self.facts.threshold))
            || sites.any(may_idle) && has_item()
    }

    pub fn teach(&mut self, mut learn: impl FnMut(Lesson)) {
        self.teach_shelves(&mut learn);
        for step in self
            .sketch
            .steps
            .iter()
            .filter(|step| matches!(step.action, Action::Put | Action::Call))
        {
            let (callee, operands) = (self.facts.callee(step.symbol()), self.sketch.operands(step));
            match (step.action, operands) {
                _ if !self.facts.is_derived(callee.node) => {}
                (Action::Put, &[_, stored]) if callee.result.is_reference() => {
                    let stored = &self.space.graph[stored.into()];
                    // Were holding a resource as catching as being one, it would spread to every field.
                    let mut noticed = stored.reach & Traits::NOTICED;
                    if (stored.reach - stored.traits).contains(Traits::RESOURCE) {
                        noticed = (noticed - Traits::RESOURCE) | Traits::POSSIBLE_RESOURCE;
                    }
                    let traits = noticed
                        | (stored.traits | stored.contents) & Traits::WEAK
                        | stored.traits & Traits::IN_MEMORY;
                    if !callee.traits.contains(traits) {
                        learn(Lesson::FieldHolds(callee.node, traits));
                    }
                }
                (Action::Put, &[_, stored]) => {
                    if let number @ Amount::Constant(2.0..) = self.amount(stored) {
                        learn(Lesson::FieldIs(callee.node, number));
                    }
                }
                _ => {
                    let (mut kept, mut weak) = (Operands::NONE, Weak::default());
                    for (index, &operand) in operands.iter().enumerate() {
                        if self.leaves_to_callee(operand) {
                            kept |= Operands::only(index);
                        }
                        if self.brings_weak(operand.into()) {
                            match self.sketch.step(operand).map(|made| made.action) {
                                Some(Action::Lambda) => weak.factories |= Operands::only(index),
                                _ => weak.collections |= Operands::only(index),
                            }
                        }
                    }
                    if !kept.is_empty() {
                        learn(Lesson::MustKeep(callee.node, kept));
                    }
                    if weak != Weak::default() {
                        learn(Lesson::GetsWeak(callee.node, weak));
                    }
                }
            }
        }
    }

    /// What is put into a field's container, or is watched once read, is there for other methods.
    fn teach_shelves(&self, learn: &mut impl FnMut(Lesson)) {
        let graph = &self.space.graph;
        for change in &self.space.changes {
            let traits = match change.effect {
                Effect::Store {
                    object,
                    place,
                    is_sure,
                } => {
                    // As for a variable, a resource counts only if it is not many steps away.
                    let stored = &graph[object];
                    let is_noticed = stored.reach.intersects(Traits::NOTICED - Traits::RESOURCE)
                        || stored.traits & (Traits::RESOURCE | Traits::OPAQUE) == Traits::RESOURCE;
                    let is_inside = matches!(place, Place::Element | Place::Cell | Place::Unknown);
                    let mut traits = Traits::empty();
                    traits.set(Traits::SHELVED, is_sure && is_inside && is_noticed);
                    traits.set(Traits::WEAK, self.shelves_weak(object, change.target));
                    traits
                }
                Effect::Observe(Depth::Object) => Traits::SHELVED,
                _ => Traits::empty(),
            };
            if !traits.is_empty()
                && let Some(read) = self.read_behind(change.target)
                && let field = self.facts.callee(read.symbol()).node
                && self.facts.is_derived(field)
            {
                learn(Lesson::FieldHolds(field, traits));
            }
        }
    }

    /// Whether the value must be kept, and the callee's parameter may be all that keeps it.
    fn leaves_to_callee(&self, value: ValueId) -> bool {
        let is_passed_on = |step: &Step| matches!(step.action, Action::Get | Action::Parameter);
        self.space.graph[value.into()]
            .reach
            .intersects(Traits::KEPT)
            && !self.sketch.step(value).is_some_and(is_passed_on)
    }

    /// The large values that the method hands over to callees, and the sizes that it tells them.
    pub fn hand_over(&mut self, mut give: impl FnMut(NodeId, Vec<(usize, Argument)>)) {
        for index in 0..self.space.sites.len() {
            let site = self.space.sites[index];
            let Some(step) = self
                .call_at(&site)
                .filter(|_| site.hazard.is_reportable() && self.has_time())
            else {
                continue;
            };
            let node = self.facts.callee(step.symbol()).node;
            if self.facts.is_derived(node) {
                self.hold_needed(&site);
                let arguments = self.arguments(step, site.size.is_large(self.facts.threshold));
                if !arguments.is_empty() {
                    give(node, arguments);
                }
            }
        }
    }

    fn arguments(&mut self, call: &Step, with_numbers: bool) -> Vec<(usize, Argument)> {
        let mut arguments = Vec::new();
        for (index, &operand) in self.sketch.operands(call).iter().enumerate() {
            if self.is_reference(operand) {
                let size = self.weigh(operand.into(), Without::Held).size;
                if size.is_large(self.facts.threshold)
                    && !self.space.graph[operand.into()]
                        .reach
                        .intersects(Traits::KEPT)
                {
                    arguments.push((index, Argument::Large(size)));
                }
            } else if with_numbers
                && let number @ (Amount::Constant(_) | Amount::Input) = self.amount(operand)
            {
                arguments.push((index, Argument::Number(number)));
            }
        }
        arguments
    }
}
