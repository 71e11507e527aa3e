//! Weighs what each dead variable alone keeps alive at one hazard.

use super::Frame;
use super::backward::History;
use super::guards;
use crate::classfile::InsnId;
use crate::flow::{Definition, VarId};
use crate::retention::flags::Traits;
use crate::retention::heap::{Link, ObjectId, Site, Weight, Without};
use crate::retention::summary::HazardKind;

/// What one dead variable alone keeps alive at a hazard.
#[derive(Clone, Copy)]
pub struct Burden {
    pub variable: VarId,
    pub weight: Weight,
    pub is_item: bool,
}

impl Frame<'_> {
    /// A large value must have no other holder that is even possible. For a worker's item, which
    /// is nearly always handed to unknown code, and for audit, only a `sure` holder counts.
    pub fn burdens(
        &mut self,
        site: &Site,
        dead: &[VarId],
        kept: &[VarId],
        sure: bool,
    ) -> Vec<Burden> {
        self.hold_live(site, sure);
        kept.iter()
            .for_each(|&variable| self.hold_variable(variable, sure));
        let flags = self.flags.get_or_init(|| guards::flags(self.flow)).clone();
        let mut burdens = Vec::new();
        for &variable in dead {
            // The search for the definitions that reach the hazard is the dearer step.
            let objects: Vec<_> = self.objects(variable).collect();
            if self.heap.has_time() && self.burden(variable, &objects, site, sure).is_some() {
                self.heap.space.graph.work += self.flow.code.insns.len()
                    * (1 + guards::WALKS * (objects.len() + 1) * flags.len());
                let (flow, at) = (self.flow, site.at);
                let may_lead = |source| {
                    flags
                        .iter()
                        .all(|&flag| guards::may_lead(flow, flag, source, at))
                };
                let may_be_there = |definition: &Definition| match *definition {
                    Definition::Parameter => true,
                    Definition::Store(store) => may_lead(store),
                };
                let definitions = History::of(self.flow, variable, site.at).definitions;
                let objects: Vec<_> = definitions
                    .into_iter()
                    .filter(may_be_there)
                    .filter_map(|definition| self.defined(variable, definition))
                    .collect();
                let burden = self.burden(variable, &objects, site, sure);
                burdens.extend(burden.filter(|burden| burden.weight.at.is_none_or(may_lead)));
            }
        }
        burdens
    }

    fn burden(
        &mut self,
        variable: VarId,
        objects: &[ObjectId],
        site: &Site,
        sure: bool,
    ) -> Option<Burden> {
        let threshold = self.heap.facts.threshold;
        if !sure {
            let weights = objects
                .iter()
                .map(|&object| self.heap.weigh(object, Without::Held));
            let weight = weights.reduce(|one, other| {
                if other.size.exceeds(&one.size, threshold) {
                    other
                } else {
                    one
                }
            })?;
            return weight.size.is_large(threshold).then_some(Burden {
                variable,
                weight,
                is_item: false,
            });
        }
        let graph = &self.heap.space.graph;
        let burden = |source: ObjectId, is_item| Burden {
            variable,
            weight: Weight {
                source,
                at: graph[source].at,
                ..Weight::default()
            },
            is_item,
        };
        let mut origins = objects
            .iter()
            .flat_map(|&object| graph.origins(object))
            .filter(|&origin| !graph.is_held(origin));
        let item = origins
            .clone()
            .find_map(|origin| self.previous_item(origin, site));
        let is_unsized = |&origin: &ObjectId| {
            // Across a guess, only what is known to vary in size is worth a look.
            let suspect = if site.is_guess {
                Traits::UNSIZED
            } else {
                Traits::UNSIZED | Traits::OPAQUE
            };
            let is_measured = graph[origin].is_plain && graph.size(origin).is_some();
            self.scope.unknown_sizes && graph[origin].reach.intersects(suspect) && !is_measured
        };
        item.map(|item| burden(item, true))
            .or_else(|| origins.find(is_unsized).map(|origin| burden(origin, false)))
    }

    /// The item that `object` is, holds or is the payload of, if a loop waits at `site` before it
    /// takes the next one.
    fn previous_item(&self, object: ObjectId, site: &Site) -> Option<ObjectId> {
        let (graph, sketch) = (&self.heap.space.graph, self.heap.sketch);
        // A wait further down the loop must end every trip. Otherwise it may be for when nothing came.
        let pauses = |taken| {
            let is_awaited = self.heap.space.sites.iter().any(|it| it.at == taken);
            let around = sketch.loops_around(site.at).find(|it| it.contains(taken));
            around.is_some_and(|around| {
                site.hazard.doubt == 0
                    && (is_awaited || !around.may_break)
                    && !sketch.trip_may_skip(around, site.at..=site.at)
            })
        };
        let is_next_awaited = |taken: InsnId| match site.at <= taken {
            true => sketch.may_follow(taken, site.at),
            false => pauses(taken),
        };
        let is_item = |&id: &ObjectId| {
            let kind = self.heap.facts.types.of(graph[id].type_key);
            graph[id].traits.contains(Traits::ITEM)
                && !kind.contains(Traits::TRIVIAL)
                && !graph.is_held(id)
                && graph[id].at.is_some_and(is_next_awaited)
        };
        let is_payload = graph[object].type_key.is_primitive_array();
        let near = graph.edges_from(object).filter(|edge| {
            edge.is_evident_hold() || is_payload && edge.is_sure && edge.link == Link::PartOf
        });
        [object]
            .into_iter()
            .chain(near.map(|edge| edge.to))
            .filter(|_| site.hazard.kind == HazardKind::Wait)
            .find(is_item)
    }
}
