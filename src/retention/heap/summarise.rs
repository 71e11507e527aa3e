//! Reduces an evaluation to the summary that the method's callers see.

use smallvec::SmallVec;

use super::changes::{Change, Extent, Route};
use super::{Heap, Holders, ObjectId, Site, Without};
use crate::retention::flags::{Operands, Traits};
use crate::retention::sketch::Action;
use crate::retention::summary::{Amount, Hazard, HazardKind, Manner, Size, Sizes, Summary};

/// The hazards of one method at which it is asked which parameters are still needed.
const SITES_EXAMINED: usize = 6;
/// A result no larger than this is one more small object, which callers count anyway.
const NEGLIGIBLE_BYTES: f64 = 32.0;

impl Heap<'_> {
    pub fn summarise(&mut self) -> Summary {
        let mut summary = Summary::default();
        let mut sizes = Sizes::default();
        self.spread_holders();
        self.summarise_parameters(&mut summary);
        self.summarise_changes(&mut summary);
        self.summarise_returns(&mut summary, &mut sizes);
        self.summarise_hazards(&mut summary);
        if self.has_sizes {
            self.summarise_filling(&mut summary, &mut sizes);
            sizes.allocation = self.scaled.map(|site| site.size).unwrap_or_default();
        }
        let is_telling =
            self.has_sizes && sizes != Sizes::default() || sizes.number != Amount::Unknown;
        summary.sizes = is_telling.then(|| Box::new(sizes));
        summary
    }

    fn summarise_parameters(&self, summary: &mut Summary) {
        for (index, parameter) in self
            .sketch
            .parameters()
            .filter(|&(_, parameter)| self.is_reference(parameter))
        {
            let object = &self.space.graph[parameter.into()];
            let this = Operands::only(index);
            // These share one bit, so a store of one into another does not show.
            let is_crowded = index > Operands::DISTINCT && !self.space.changes.is_empty();
            if !is_crowded
                && object.maybe_held == Holders::parameter(index)
                && !object.reach.intersects(Traits::KEPT)
            {
                continue;
            }
            // What is observed is stored weakly, if at all.
            let is_observed = object.traits.contains(Traits::OBSERVED);
            let surely_held = if is_observed {
                Holders::default()
            } else {
                object.surely_held
            };
            let only_if = |condition: bool| if condition { this } else { Operands::NONE };
            let (surely, maybe) = (
                surely_held.parameters().without(this),
                object.maybe_held.parameters().without(this),
            );
            let mut accounted = Operands::FIRST;
            for (holder, stored) in summary
                .stored_in
                .iter_mut()
                .enumerate()
                .filter(|&(holder, _)| surely.has(holder))
            {
                *stored |= this;
                accounted |= Operands::only(holder);
            }
            summary.may_store |= only_if(maybe.without(surely).has(0));
            summary.escapes |= only_if(surely_held.include(Holders::WORLD));
            let others = maybe.without(accounted) | only_if(is_crowded);
            let mixes = !others.is_empty();
            summary.may_escape |= only_if(object.maybe_held.include(Holders::WORLD) || mixes);
            summary.mixed |= only_if(mixes);
            summary.mixed_into |= others;
            summary.may_wrap |= only_if(object.maybe_held.include(Holders::RESULT));
            summary.wraps |= only_if(object.surely_held.include(Holders::RESULT));
            summary.observes |= only_if(
                (object.traits | (object.reach - object.contents)).contains(Traits::OBSERVED),
            );
            summary.gain_watched |= only_if(
                object
                    .contents
                    .intersects(Traits::WATCHED | Traits::OBSERVED),
            );
            summary.gain_resource |= only_if(object.contents.intersects(Traits::OPEN));
        }
    }

    fn summarise_changes(&self, summary: &mut Summary) {
        for emptying in self
            .space
            .emptyings
            .iter()
            .filter(|emptying| !matches!(emptying.extent, Extent::Field | Extent::Closing))
        {
            summary.empties |= self
                .parameter_index(emptying.object)
                .map_or(Operands::NONE, Operands::only);
        }
        summary.manner |= self.manner;
    }

    fn summarise_returns(&mut self, summary: &mut Summary, sizes: &mut Sizes) {
        let mut number = None;
        for step in self
            .sketch
            .steps
            .iter()
            .filter(|step| step.action == Action::Return)
        {
            let returned = self.sketch.operands(step)[0];
            if step.detail == 1 {
                self.summarise_result(returned.into(), summary);
                let size = self
                    .weigh(returned.into(), Without::HeldBy(Holders::OUTSIDE))
                    .size;
                sizes.result = sizes.result.larger(size, self.facts.threshold);
            } else if number != Some(Amount::Unknown) {
                let amount = self.amount(returned);
                number = Some(number.map_or(amount, |others: Amount| others.either(amount)));
            }
            summary.manner |= self.manner_of(returned, 0) - Manner::MEASURES;
        }
        summary.may_wrap = summary
            .may_wrap
            .without(summary.returns | summary.part_of | summary.wraps);
        sizes.number = match number {
            Some(Amount::Constant(..2.0)) | None => Amount::Unknown,
            Some(number) => number,
        };
        if !sizes.result.is_scaled()
            && !sizes.result.grows
            && sizes.result.fixed <= NEGLIGIBLE_BYTES
        {
            sizes.result = Size::default();
        }
    }

    fn summarise_result(&self, returned: ObjectId, summary: &mut Summary) {
        let graph = &self.space.graph;
        let mut is_own = false;
        for base in graph.bases(returned, |_| true) {
            let object = &graph[base.object];
            match self.parameter_index(base.object).map(Operands::only) {
                Some(parameter) if base.through_part => {
                    summary.part_of |= parameter;
                    summary.manner |= if base.through_guess {
                        Manner::GUESSED
                    } else {
                        Manner::empty()
                    };
                    is_own |= base.through_guess;
                }
                Some(parameter) if !base.through_view => summary.returns |= parameter,
                Some(_) => {
                    summary.manner |= Manner::BACKED;
                    is_own = true;
                }
                None => {
                    is_own = true;
                    summary.part_of |= object.surely_held.parameters();
                    let guessed = object
                        .maybe_held
                        .parameters()
                        .without(object.surely_held.parameters());
                    if object.maybe_held.include(Holders::WORLD) || !guessed.is_empty() {
                        summary.result |= Traits::SHARED;
                    }
                }
            }
        }
        // The caller judges a part of its own operand by where that came from.
        let mut reach = graph[returned].reach;
        if reach.contains(Traits::SHARED) {
            // Only something in it may be shared, which leaves the caller in the dark.
            reach = (reach - Traits::SHARED) | Traits::OPAQUE;
        }
        if is_own && graph.origins(returned).any(|it| self.wraps_item(it)) {
            reach |= Traits::ITEM;
        }
        summary.result |= if is_own {
            reach
        } else {
            reach - Traits::OPAQUE - Traits::POSSIBLE_RESOURCE
        };
    }

    /// Whether it is a new batch or wrapper of items that nothing else holds.
    fn wraps_item(&self, object: ObjectId) -> bool {
        let graph = &self.space.graph;
        let is_free = |it: ObjectId| !graph[it].surely_held.include(Holders::OUTSIDE);
        let is_item = |it: ObjectId| graph[it].traits.contains(Traits::ITEM) && is_free(it);
        let mut held = graph.edges_from(object);
        is_free(object) && held.any(|edge| edge.is_evident_hold() && is_item(edge.to))
    }

    fn summarise_filling(&mut self, summary: &mut Summary, sizes: &mut Sizes) {
        for (index, parameter) in self.sketch.parameters().take(Operands::DISTINCT) {
            let others = Holders(Holders::OUTSIDE.0 & !Holders::parameter(index).0);
            let size = self.weigh(parameter.into(), Without::HeldBy(others)).size;
            if size.exceeds(&sizes.filling, self.facts.threshold) {
                (sizes.filling, sizes.filled) = (size, index as u8);
                let appends = |change: &Change| {
                    let mut bases = self.space.graph.bases(change.target, |_| true).into_iter();
                    change.route == Route::InMemory
                        && bases.any(|base| {
                            base.object == parameter.into() && !base.in_memory && !base.through_part
                        })
                };
                summary
                    .manner
                    .set(Manner::APPENDS, self.space.changes.iter().any(appends));
            }
        }
    }

    fn summarise_hazards(&mut self, summary: &mut Summary) {
        if self.space.sites.is_empty() && self.scaled.is_none() {
            return;
        }
        let threshold = self.facts.threshold;
        let is_for_all_callers = |site: &&Site| {
            site.hazard.kind != HazardKind::Allocation
                || site.size.is_nothing()
                || site.size.is_proved(threshold)
        };
        summary.hazard = Hazard::worst(
            self.space
                .sites
                .iter()
                .filter(is_for_all_callers)
                .filter_map(|site| {
                    // The weaker hazards also fade with distance: everything reads a file somewhere below.
                    let fades = matches!(
                        site.hazard.kind,
                        HazardKind::BlockingInput | HazardKind::LongLoop
                    );
                    site.hazard
                        .doubted(u8::from(fades || self.sketch.may_skip(site.at)))
                }),
        );
        // A hand-made queue waits, takes an element out of itself and returns it.
        if summary
            .hazard
            .is_some_and(|hazard| hazard.kind == HazardKind::Wait)
            && !(summary.part_of & summary.empties).is_empty()
        {
            summary.may_wrap |= std::mem::take(&mut summary.part_of);
            summary.result |= Traits::ITEM | Traits::OPAQUE;
        }
        summary.needs = Operands::ALL;
        let reportable = self
            .space
            .sites
            .iter()
            .rev()
            .filter(|site| site.hazard.is_reportable());
        let sites: SmallVec<[_; SITES_EXAMINED + 1]> = reportable
            .take(SITES_EXAMINED)
            .chain(&self.scaled)
            .copied()
            .collect();
        for site in &sites {
            self.hold_needed(site);
            let needed = self
                .sketch
                .parameters()
                .filter(|&(_, parameter)| self.space.graph.is_held(parameter.into()));
            summary.needs = summary.needs & needed.map(|(index, _)| index).collect();
        }
    }
}
