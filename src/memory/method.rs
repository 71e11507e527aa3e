//! Runs the analyses on one body, and answers what takes more than one of them.

use super::context::{Call, Context};
use super::domains::{HazardKind, Traits};
use super::escape::ObjectEscapes;
use super::hazard::{HazardSite, Hazards};
use super::points_to::{self, Edge, Link, PointsTo, Snapshot};
use super::reach::{Follow, Reach};
use super::size::{Estimator, ObjectSizes, measure};
use super::traits::ObjectTraits;
use crate::classfile::InsnId;
use crate::ir::{Operands, Operation, ValueId};

pub struct MethodMemory<'a> {
    pub graph: PointsTo<'a>,
    pub escapes: ObjectEscapes,
    pub traits: ObjectTraits,
    pub sizes: ObjectSizes,
    pub hazards: Hazards,
    /// Only a method that has sizes needs them.
    edges_on_return: Option<Vec<Edge>>,
}

impl<'a> MethodMemory<'a> {
    pub fn analyse(cx: Context<'a>) -> Self {
        let graph = points_to::analyse(cx);
        let escapes = ObjectEscapes::analyse(&graph);
        let traits = ObjectTraits::analyse(&graph);
        let mut edges_on_return = graph.has_sizes.then(|| graph.edges_on_return());
        let snapshot = graph.snapshot_of(edges_on_return.as_deref());
        let sizes = measure(snapshot, &traits, &escapes);
        let estimator = Estimator::new(snapshot, &traits, &escapes, &sizes);
        let hazards = Hazards::analyse(estimator);
        if !cx.is_summary() && sizes.total.may_be_large(cx.threshold()) {
            let refined = (snapshot.edges.iter()).map(|&it| tell_part_from_bulk(estimator, it));
            edges_on_return = Some(refined.collect());
        }
        Self {
            graph,
            escapes,
            traits,
            sizes,
            hazards,
            edges_on_return,
        }
    }

    pub fn on_return(&self) -> Snapshot<'_> {
        self.graph.snapshot_of(self.edges_on_return.as_deref())
    }

    /// For the method as it returns. Its `snapshot` can be replaced.
    pub fn estimator(&self) -> Estimator<'_> {
        Estimator::new(self.on_return(), &self.traits, &self.escapes, &self.sizes)
    }

    pub fn has(&self, traits: Traits) -> bool {
        (self.graph.objects.iter()).any(|it| it.traits.contains(traits))
    }

    pub fn call_at(&self, site: &HazardSite) -> Option<Call<'a>> {
        self.graph.cx.call(site.value).filter(|it| it.at == site.at)
    }

    /// What the instruction at `site` holds while it runs.
    pub fn in_use_at(&self, site: &HazardSite) -> impl Iterator<Item = ValueId> {
        let (body, call) = (self.graph.cx.body, self.call_at(site));
        let may_copy = site.hazard.kind == HazardKind::Allocation && site.size.grows;
        let is_presumed = site.hazard.kind.is_presumed();
        // A container is in use while it is filled.
        let container = body.get(site.value).filter(|it| it.at != site.at);
        let operands = call.into_iter().flat_map(move |call| {
            // A lambda's class keeps the arguments in a frame of its own. A callee without a hazard
            // of its own runs a lambda, or makes a copy.
            let hazards = call.summary.hazards;
            let is_told = hazards.worst.is_some() || !call.sizes().allocation.is_nothing();
            // What it makes of unknown size may be a copy of what it is given.
            let is_told = is_told && !may_copy && !is_presumed;
            let needs = match body.operation(call.id) {
                Some(Operation::Call(..)) if is_told => {
                    hazards.needs | Operands::FIRST.when(call.callee.has_receiver)
                }
                _ => Operands::ALL,
            };
            let operands = call.operands.iter().zip(0..);
            operands.filter(move |it| needs.has(it.1)).map(|it| *it.0)
        });
        operands.chain(container.map(|it| it.id))
    }

    /// The parameters that a caller holds.
    pub fn held_by_callers(&self, follow: Follow) -> impl Iterator<Item = ValueId> {
        let graph = &self.graph;
        // A caller often has no further use for an array that it passes.
        let is_doubtful =
            move |it: ValueId| follow == Follow::Known && graph[it].type_key.is_primitive_array();
        let parameters = graph.cx.body.parameters().map(|(_, it)| it);
        parameters.filter(move |&it| graph[it].traits.contains(Traits::FOREIGN) && !is_doubtful(it))
    }

    /// Those, and all that is global.
    pub fn held_from_outside(&self, follow: Follow) -> impl Iterator<Item = ValueId> {
        self.held_by_callers(follow).chain([ValueId::GLOBAL])
    }

    /// What the method uses during or after `site`, as far as its body alone can tell.
    pub fn needed_after(&self, site: &HazardSite) -> Reach<'_> {
        let (graph, body) = (&self.graph, self.graph.cx.body);
        let reachable = body.control.reachable_after(site.at, graph.cx.fuel);
        // Positions from the site on, and round again.
        let distance = |at: InsnId| at.0.wrapping_sub(site.at.0).wrapping_sub(1);
        let later = (body.select(Operation::is_executed)).filter(|it| reachable.contains(it.at));
        let used = later.flat_map(|user| {
            let is_made_again = move |made| distance(made) <= distance(user.at);
            let made_at = |it: ValueId| graph[it].at.filter(|&at| reachable.contains(at));
            let operands = user.operands.iter().copied();
            let is_used =
                move |&it: &_| it != ValueId::GLOBAL && !made_at(it).is_some_and(is_made_again);
            operands.filter(is_used)
        });
        let used = used.chain(self.in_use_at(site));
        let needed = Reach::new(self.on_return(), Follow::Possible).with(used);
        match graph.cx.is_summary() {
            true => needed,
            false => needed.with(self.held_from_outside(Follow::Possible)),
        }
    }
}

/// One element of many, or a part of another type than the bulk, keeps little alive.
fn tell_part_from_bulk(estimator: Estimator, mut edge: Edge) -> Edge {
    let whole = (edge.link.leads_to_whole()).then(|| estimator.size(edge.to));
    if let Some(whole) = whole.filter(|it| it.is_large(estimator.cx().threshold())) {
        let part = estimator.snapshot.graph[edge.from];
        let may_be_the_input =
            part.type_key.is_primitive_array() || part.is_plain && part.type_key == whole.carrier;
        let is_one_of_many = whole.piece.is_some() && (edge.link != Link::PartOf || part.is_plain)
            || whole.grows && edge.link == Link::ElementOf && !may_be_the_input;
        let may_be_inside_bulk =
            part.type_key.is_primitive_array() && !whole.carrier.is_primitive_array();
        edge.retains = !is_one_of_many
            && (!part.is_plain || part.type_key == whole.carrier || may_be_inside_bulk);
    }
    edge
}
