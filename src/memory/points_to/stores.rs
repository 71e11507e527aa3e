//! Takes stores and removals to the objects that they really change, once every alias is known.

use smallvec::SmallVec;

use super::change::{Change, Removal};
use super::graph::Base;
use super::{Coverage, Edge, Effect, Link, ObjectId, Place, PointsTo, Route};
use crate::classfile::InsnId;
use crate::ir::Operation;
use crate::memory::domains::Traits;
use crate::program::TypeFlags;

/// How many of a wrapper's fields a store into its depths is taken to reach, and how many streams,
/// one around the next, are followed from the one that is closed.
const WRAPPED: usize = 8;
/// Among how many of an object's edges those are looked for.
const EDGES_SEARCHED: usize = 32;

pub fn apply(graph: &mut PointsTo) {
    for index in 0..graph.changes.len() {
        let change = graph.changes[index];
        let (target, at, route, effect) = (change.target, change.at, change.route, change.effect);
        let bases = graph.bases(target, |link| link != Link::Views || route != Route::Direct);
        match effect {
            Effect::Store(object, place) | Effect::MayStore(object, place) => {
                let is_afresh = place.accumulates() && is_started_afresh(graph, &bases, at);
                for base in bases {
                    // The field is one of the part's, not of the whole.
                    let is_of_part = base.through_part && matches!(place, Place::Field(_));
                    let place = if is_afresh || is_of_part {
                        Place::Unknown
                    } else {
                        place
                    };
                    let edge = Edge::new(base.object, Link::Holds, object).stored(at, place);
                    let is_guess = matches!(effect, Effect::MayStore(..));
                    store(graph, edge.guessed_if(is_guess), base, change);
                }
            }
            Effect::Remove(place, coverage) => {
                graph.removals.extend(bases.iter().map(|base| Removal {
                    object: base.object,
                    place,
                    at,
                    coverage,
                    is_exact: bases.len() == 1 && !base.through_part && !base.through_guess,
                }))
            }
            Effect::Observe(_) => {}
        }
    }
    for index in 0..graph.closings.len() {
        close(graph, graph.closings[index]);
    }
    (graph.removals).sort_unstable_by_key(|it| (it.object, it.place, it.at));
}

fn store(graph: &mut PointsTo, edge: Edge, base: Base, change: Change) {
    let (target, at, route) = (change.target, change.at, change.route);
    let is_parameter = graph.parameter_index(base.object).is_some();
    let is_lost = match route {
        // Whether a parameter is in memory is for the caller to say.
        Route::InMemory => {
            !(base.in_memory || is_parameter && !base.through_part && graph.cx.is_summary())
        }
        _ => {
            (graph[base.object].is_plain || graph[target].is_plain)
                && graph.value(edge.to).is_some()
        }
    };
    if is_lost {
        return;
    }
    graph.accumulates |= is_parameter && edge.place.accumulates();
    graph.stores_deep |= is_parameter && (base.through_part || route == Route::Deep);
    if !edge.is_guess && graph.cx.body.control.is_in_loop(at) {
        let is_chained = graph.operation(edge.to) == Some(Operation::Phi)
            && (graph.edges_from(edge.to)).any(|it| it.link == Link::Is && it.to == edge.from);
        graph[edge.from].is_chained |= is_chained;
        if is_chained || edge.place.accumulates() {
            graph[edge.from].traits |= Traits::UNSIZED;
            graph.has_sizes = true;
        }
    }
    if graph[base.object].traits.contains(Traits::FOREIGN) {
        graph[edge.to].traits |= Traits::SHARED;
    }
    if route == Route::Deep && !is_parameter {
        let is_field = |it: &&Edge| {
            it.link == Link::Holds && !it.place.accumulates() && !graph[it.to].is_plain
        };
        let fields = (graph.edges_from(edge.from).take(EDGES_SEARCHED)).filter(is_field);
        let fields: SmallVec<_, WRAPPED> = fields.map(|it| it.to).take(WRAPPED).collect();
        for from in fields {
            graph.connect(Edge { from, ..edge }.guessed_if(true));
        }
    }
    graph.connect(edge);
}

/// Whether the loop that fills a container also replaces it, as it does a batch.
fn is_started_afresh(graph: &PointsTo, bases: &[Base], at: InsnId) -> bool {
    let innermost = graph.cx.body.control.loops_around(at).next();
    innermost.is_some_and(|around| {
        let is_made_inside = |it: &Base| graph.is_made_in(it.object, around);
        let is_caught = |it: &Base| graph.operation(it.object) == Some(Operation::Caught);
        bases.len() > 1 && bases.iter().any(is_made_inside) || bases.iter().any(is_caught)
    })
}

/// Closing a stream closes those under it, and some of them then hold nothing.
fn close(graph: &mut PointsTo, (closed, at): (ObjectId, InsnId)) {
    let mut streams = SmallVec::<_, WRAPPED>::from([closed]);
    for next in 0..WRAPPED {
        let Some(&object) = streams.get(next) else {
            break;
        };
        let edges = graph.edges_from(object).take(EDGES_SEARCHED);
        let under = edges.filter(|it| matches!(it.link, Link::Is | Link::Views));
        streams.extend(under.map(|it| it.to));
        if (graph.cx.flags(graph[object].type_key)).contains(TypeFlags::EMPTIED_ON_CLOSE) {
            graph.removals.push(Removal {
                object,
                place: Place::Unknown,
                at,
                coverage: Coverage::Closing,
                is_exact: false,
            });
        }
    }
}
