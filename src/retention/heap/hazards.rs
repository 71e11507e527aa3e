//! The places in a method where held memory matters, and what is still needed there.

use smallvec::SmallVec;

use super::graph::Base;
use super::{Heap, Holders, ObjectId};
use crate::classfile::InsnId;
use crate::retention::flags::Traits;
use crate::retention::sketch::{Action, Step, ValueId};
use crate::retention::summary::{Amount, Hazard, HazardKind, Manner, Size};

/// A loop is long if it makes this many trips, counting those of the loops inside it.
const LONG_LOOP_TRIPS: f64 = 1e6;

#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub at: InsnId,
    pub hazard: Hazard,
    /// The call, the array or the container that is filled; nothing for a loop.
    pub value: ValueId,
    /// What it allocates, if that is known here.
    pub size: Size,
    /// Whether it is a hazard only if some unknown number is large.
    pub is_guess: bool,
    /// Whether it allocates little at a time, on each trip of the loop around it.
    pub is_gradual: bool,
}

impl Site {
    pub(super) fn new(at: InsnId, hazard: Hazard, value: ValueId) -> Self {
        Self {
            at,
            hazard,
            value,
            size: Size::default(),
            is_guess: false,
            is_gradual: false,
        }
    }
}

impl<'a> Heap<'a> {
    pub(super) fn note_allocation(
        &mut self,
        at: InsnId,
        value: ValueId,
        size: Size,
        is_gradual: bool,
    ) {
        let threshold = self.facts.threshold;
        let hazard = Hazard {
            doubt: (!size.is_proved(threshold)).into(),
            ..Hazard::certain(HazardKind::Allocation)
        };
        let site = Site {
            size,
            is_gradual,
            ..Site::new(at, hazard, value)
        };
        // Of equals, the last is the one during which most is dead.
        if size.is_scaled()
            && self
                .scaled
                .is_none_or(|largest| !largest.size.exceeds(&size, threshold))
        {
            self.scaled = Some(site);
        }
        if size.may_be_large(threshold) {
            self.space.sites.push(site);
        }
    }

    pub(super) fn find_hazards(&mut self) {
        self.find_long_loops();
        if self.space.sites.is_empty() {
            return;
        }
        let mut sites = std::mem::take(&mut self.space.sites);
        sites.retain_mut(|site| self.trace_source(site));
        sites.sort_by_key(|site| (site.at, site.is_gradual, site.hazard.rank()));
        sites.dedup_by(|dropped, kept| {
            if dropped.at == kept.at && !dropped.is_gradual {
                kept.size = kept.size.larger(dropped.size, self.facts.threshold);
            }
            dropped.at == kept.at
        });
        self.space.sites = sites;
    }

    /// Adds, for audit, the allocations and the looping calls of unknown size.
    pub fn guess_hazards(&mut self) {
        for (value, step) in self.sketch.iter() {
            let is_unsized = self.space.graph[value.into()]
                .traits
                .contains(Traits::UNSIZED);
            let kind = match step.action {
                Action::NewArray | Action::Call if is_unsized => HazardKind::Allocation,
                Action::Call
                    if self
                        .facts
                        .summary(step.symbol())
                        .manner
                        .contains(Manner::LOOPS) =>
                {
                    HazardKind::LongLoop
                }
                _ => continue,
            };
            let hazard = Hazard {
                doubt: Hazard::MAX_REPORTED_DOUBT,
                ..Hazard::certain(kind)
            };
            self.space.sites.push(Site {
                is_guess: true,
                ..Site::new(step.at, hazard, value)
            });
        }
        self.space
            .sites
            .sort_by_key(|site| (site.at, site.is_guess));
        self.space.sites.dedup_by_key(|site| site.at);
    }

    /// Reading blocks unless the stream is in memory. If it is a parameter, the caller knows.
    fn trace_source(&self, site: &mut Site) -> bool {
        let operand = |index: u8| {
            self.sketch
                .operands(self.sketch.step(site.value)?)
                .get(usize::from(index))
                .copied()
        };
        let Some(stream) = site.hazard.source.take().and_then(operand) else {
            return true;
        };
        let bases = self.space.graph.bases(stream.into(), |_| true);
        let parameter = bases
            .iter()
            .find_map(|base| self.parameter_index(base.object));
        site.hazard.source = parameter.and_then(|index| u8::try_from(index).ok());
        !self.is_in_memory(stream)
    }

    pub(super) fn is_in_memory(&self, stream: ValueId) -> bool {
        let graph = &self.space.graph;
        let reach = graph[stream.into()].reach;
        let is_text = |base: &Base| base.through_view && graph[base.object].is_plain;
        let scans_text = || {
            !reach.intersects(Traits::OPEN)
                && graph.bases(stream.into(), |_| true).iter().any(is_text)
        };
        reach.contains(Traits::IN_MEMORY) || scans_text()
    }

    fn find_long_loops(&mut self) {
        let loops = self.sketch.loops;
        let mut totals = SmallVec::<[f64; 8]>::new();
        for around in loops {
            let (trips, exact) = self.trips(around);
            let inner = loops
                .iter()
                .zip(&totals)
                .filter(|(inner, _)| around.contains(inner.first) && around.contains(inner.last));
            let total = match trips {
                Amount::Constant(trips) if exact => {
                    trips * inner.fold(1.0, |most, (_, &total)| total.max(most))
                }
                _ => 0.0,
            };
            totals.push(total);
            if !matches!(trips, Amount::Constant(_)) {
                self.manner |= Manner::LOOPS;
            }
            if total >= LONG_LOOP_TRIPS || trips == Amount::Endless {
                let hazard = Hazard {
                    doubt: around.may_break.into(),
                    ..Hazard::certain(HazardKind::LongLoop)
                };
                self.space
                    .sites
                    .push(Site::new(around.first, hazard, ValueId::NOTHING));
            }
        }
    }

    pub fn call_at(&self, site: &Site) -> Option<&'a Step> {
        self.sketch.step(site.value).filter(|step| {
            step.at == site.at && matches!(step.action, Action::Call | Action::CallLambda)
        })
    }

    /// Marks what the instruction at `site` holds while it runs.
    pub fn hold_operands(&mut self, site: &Site, sure: bool) {
        let Some(step) = self.call_at(site) else {
            // A container is in use while it is filled.
            if self
                .sketch
                .step(site.value)
                .is_some_and(|step| step.at != site.at)
            {
                self.space.graph.hold(site.value.into(), sure);
            }
            return;
        };
        let (callee, summary) = (
            self.facts.callee(step.symbol()),
            self.facts.summary(step.symbol()),
        );
        // A lambda's class keeps the arguments in a frame of its own. A callee without a hazard
        // of its own runs a lambda, or makes a copy.
        let is_told = summary.hazard.is_some()
            || summary
                .sizes
                .as_ref()
                .is_some_and(|sizes| !sizes.allocation.is_nothing());
        let needs_all = step.action == Action::CallLambda || !is_told;
        for (index, &operand) in self.sketch.operands(step).iter().enumerate() {
            if needs_all || summary.needs.has(index) || index == 0 && callee.has_receiver {
                self.space.graph.hold(operand.into(), sure);
            }
        }
    }

    /// Marks what something outside the method may hold.
    pub fn hold_outside_objects(&mut self, sure: bool) {
        self.space.graph.hold(ObjectId::WORLD, sure);
        for (index, parameter) in self.sketch.parameters() {
            let object = &self.space.graph[parameter.into()];
            // A caller often has no further use for an array that it passes.
            let is_doubtful = sure && object.type_key.is_primitive_array();
            if !is_doubtful
                && object.traits.contains(Traits::OPAQUE)
                && object.surely_held.include(Holders::parameter(index))
            {
                self.space.graph.hold(parameter.into(), sure);
            }
        }
    }

    /// Marks what the method uses during or after `site`, as far as a sketch can tell.
    pub(super) fn hold_needed(&mut self, site: &Site) {
        self.space.graph.release_all();
        self.space.graph.work += self.sketch.jump_count().pow(2).min(1 << 16);
        let reachable = self.sketch.reachable_after(site.at);
        // Positions from the site on, and round again.
        let distance = |at: InsnId| at.0.wrapping_sub(site.at.0).wrapping_sub(1);
        for step in self
            .sketch
            .steps
            .iter()
            .filter(|step| step.action.is_executed() && reachable.contains(step.at))
        {
            for &operand in self
                .sketch
                .operands(step)
                .iter()
                .filter(|&&operand| operand != ValueId::WORLD)
            {
                let made = self.space.graph[operand.into()].at;
                let is_made_again = made.is_some_and(|made| {
                    reachable.contains(made) && distance(made) <= distance(step.at)
                });
                if !is_made_again {
                    self.space.graph.hold(operand.into(), false);
                }
            }
        }
        self.hold_operands(site, false);
        if !self.is_summary() {
            self.hold_outside_objects(false);
        }
    }
}
