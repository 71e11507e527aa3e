//! Stores and emptyings. They wait until every alias is known, and then go to the real objects.

use smallvec::SmallVec;

use super::graph::Base;
use super::observe::Depth;
use super::{Edge, Heap, Link, ObjectId, Place, Standing};
use crate::classfile::InsnId;
use crate::retention::flags::Traits;
use crate::retention::sketch::{Action, Step};
use crate::retention::summary::Manner;

/// How many of a wrapper's fields a store into its depths is taken to reach.
const FIELDS_REACHED: usize = 8;
/// How many streams, one around the next, are followed from the one that is closed.
const STREAMS_CLOSED: usize = 8;

#[derive(Clone, Copy, Debug)]
pub struct Change {
    pub target: ObjectId,
    pub at: InsnId,
    pub route: Route,
    pub effect: Effect,
}

/// How a change finds its object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// A view keeps it for itself.
    Direct,
    /// A view passes it on.
    Forwarded,
    /// As `Forwarded`, and it may end up in something that the object holds.
    Deep,
    /// As `Forwarded`, and it is lost unless it ends in memory.
    InMemory,
}

#[derive(Clone, Copy, Debug)]
pub enum Effect {
    Store {
        object: ObjectId,
        place: Place,
        is_sure: bool,
    },
    Empty(Place, Extent),
    Observe(Depth),
}

impl Effect {
    pub fn store(object: ObjectId, place: Place) -> Self {
        Self::Store {
            object,
            place,
            is_sure: true,
        }
    }
}

/// How much an emptying takes out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// What was stored in one field.
    Field,
    /// As `Field`, which may be where a callee put something.
    BulkyField,
    /// As `Field`, and to callers as `BulkyField`: a new object takes the old one's place.
    Renewed,
    Capacity,
    One,
    Some,
    All,
    /// A stream's own buffer, and its source.
    Closing,
}

#[derive(Clone, Copy, Debug)]
pub struct Emptying {
    pub object: ObjectId,
    pub place: Place,
    pub at: InsnId,
    pub extent: Extent,
    /// Whether it is known to hit this very object.
    is_exact: bool,
}

impl Emptying {
    /// Whether nothing is left of the edge afterwards.
    pub fn removes(&self, edge: &Edge) -> bool {
        self.is_exact
            && (self.extent == Extent::All
                || matches!(self.place, Place::Field(_)) && self.place == edge.place)
    }
}

impl Heap<'_> {
    pub(super) fn change(&mut self, target: ObjectId, step: &Step, route: Route, effect: Effect) {
        self.space.changes.push(Change {
            target,
            at: step.at,
            route,
            effect,
        });
    }

    pub(super) fn make_changes(&mut self) {
        self.make_appends();
        for index in 0..self.space.changes.len() {
            let change = self.space.changes[index];
            let follows = |link| link != Link::Views || change.route != Route::Direct;
            match change.effect {
                Effect::Store {
                    object,
                    place,
                    is_sure,
                } => {
                    let bases = self.space.graph.bases(change.target, follows);
                    let place = if self.is_started_afresh(&bases, change.at)
                        && matches!(place, Place::Element | Place::Cell)
                    {
                        Place::Unknown
                    } else {
                        place
                    };
                    for base in bases {
                        // The field is one of the part's, not of the whole.
                        let place = if base.through_part && matches!(place, Place::Field(_)) {
                            Place::Unknown
                        } else {
                            place
                        };
                        let edge = Edge {
                            at: Some(change.at),
                            place,
                            ..Edge::new(base.object, Link::Holds, object)
                        };
                        self.store(edge.sure_if(is_sure), base, &change);
                    }
                }
                Effect::Empty(place, extent) => {
                    let bases = self.space.graph.bases(change.target, follows);
                    for base in &bases {
                        let is_exact =
                            bases.len() == 1 && !base.through_part && !base.through_guess;
                        self.space.emptyings.push(Emptying {
                            object: base.object,
                            place,
                            at: change.at,
                            extent,
                            is_exact,
                        });
                    }
                }
                Effect::Observe(_) => {}
            }
        }
        self.empty_closed();
        self.space
            .emptyings
            .sort_unstable_by_key(|emptying| (emptying.object, emptying.place, emptying.at));
    }

    /// Closing a stream closes those under it, and some of them then hold nothing.
    fn empty_closed(&mut self) {
        let graph = &self.space.graph;
        for &(closed, at) in &self.space.closings {
            let mut streams = SmallVec::<[_; STREAMS_CLOSED]>::from_slice(&[closed]);
            for next in 0..STREAMS_CLOSED {
                let Some(&object) = streams.get(next) else {
                    break;
                };
                let edges = graph.edges_from(object).take(4 * STREAMS_CLOSED);
                let under = edges.filter(|edge| matches!(edge.link, Link::Is | Link::Views));
                streams.extend(under.map(|edge| edge.to));
                let traits = self.facts.types.of(graph[object].type_key);
                if traits.contains(Traits::EMPTIED_ON_CLOSE) {
                    self.space.emptyings.push(Emptying {
                        object,
                        place: Place::Unknown,
                        at,
                        extent: Extent::Closing,
                        is_exact: false,
                    });
                }
            }
        }
    }

    fn store(&mut self, edge: Edge, base: Base, change: &Change) {
        let route = change.route;
        let is_plain = |object| self.space.graph[object].is_plain;
        let is_parameter = self.parameter_index(base.object).is_some();
        let is_lost = match route {
            Route::InMemory => {
                // Whether a parameter is in memory is for the caller to say.
                !(base.in_memory || is_parameter && !base.through_part && self.is_summary())
            }
            _ => {
                (is_plain(base.object) || is_plain(change.target)) && self.value(edge.to).is_some()
            }
        };
        if is_lost {
            return;
        }
        if is_parameter && edge.accumulates() {
            self.manner |= Manner::ACCUMULATES;
        }
        if is_parameter && (base.through_part || route == Route::Deep) {
            self.manner |= Manner::DEEP;
        }
        if edge.is_sure && edge.at.is_some_and(|at| self.sketch.is_in_loop(at)) {
            let is_chained = self.is_merge_of(edge.to, edge.from);
            self.space.graph[edge.from].is_chained |= is_chained;
            if is_chained || edge.accumulates() {
                self.space.graph[edge.from].traits |= Traits::UNSIZED;
                self.has_sizes = true;
            }
        }
        let graph = &mut self.space.graph;
        if graph[base.object].traits.contains(Traits::OPAQUE) {
            graph[edge.to].reach |= Traits::SHARED;
        }
        if route == Route::Deep && !is_parameter {
            let is_field = |field: &&Edge| {
                field.link == Link::Holds && !field.accumulates() && !graph[field.to].is_plain
            };
            let fields = graph
                .edges_from(edge.from)
                .take(4 * FIELDS_REACHED)
                .filter(is_field);
            let fields: SmallVec<[_; FIELDS_REACHED]> =
                fields.map(|field| field.to).take(FIELDS_REACHED).collect();
            for from in fields {
                graph.connect(Edge { from, ..edge }.sure_if(false));
            }
        }
        graph.connect(edge);
    }

    /// Whether the loop that fills a container also replaces it, as it does a batch.
    fn is_started_afresh(&self, bases: &[Base], at: InsnId) -> bool {
        let Some(around) = self.sketch.loops_around(at).next() else {
            return false;
        };
        let is_made_inside = |base: &Base| {
            self.space.graph[base.object]
                .at
                .is_some_and(|made| around.contains(made))
        };
        let is_caught = |base: &Base| {
            self.step(base.object)
                .is_some_and(|step| step.action == Action::Caught)
        };
        bases.len() > 1 && bases.iter().any(is_made_inside) || bases.iter().any(is_caught)
    }

    fn is_merge_of(&self, merge: ObjectId, input: ObjectId) -> bool {
        let merges = |step: &Step| {
            self.sketch
                .operands(step)
                .iter()
                .any(|&value| input == value.into())
        };
        self.step(merge)
            .is_some_and(|step| step.action == Action::Merge && merges(step))
    }

    /// The emptyings that may undo the store that made `edge`.
    pub fn emptyings_after<'h>(&'h self, edge: &'h Edge) -> impl Iterator<Item = &'h Emptying> {
        let all = &self.space.emptyings[..];
        let those = |first: Place, last: Place| {
            let start = all
                .partition_point(|emptying| (emptying.object, emptying.place) < (edge.from, first));
            &all[start
                ..all.partition_point(|emptying| {
                    (emptying.object, emptying.place) <= (edge.from, last)
                })]
        };
        let (general, specific) = match edge.place {
            _ if !matches!(edge.link, Link::Holds | Link::Views) => Default::default(),
            Place::Fixture => Default::default(),
            Place::Field(_) => (
                those(Place::Unknown, Place::Unknown),
                those(edge.place, edge.place),
            ),
            _ => (those(Place::Unknown, Place::Fixture), &[][..]),
        };
        // A loop that makes the container anew does not bring an emptying round again.
        let loops = |at| self.sketch.loops_since(self.space.graph[edge.from].at, at);
        general.iter().chain(specific).filter(move |emptying| {
            let comes_round =
                |at| at != emptying.at && loops(at).any(|around| around.contains(emptying.at));
            let in_loop = |at| loops(at).next().is_some();
            let applies = match emptying.extent {
                Extent::Closing => true,
                _ if edge.link == Link::Views => false,
                Extent::Capacity => edge.place == Place::Capacity,
                _ if edge.place == Place::Capacity => false,
                Extent::Field | Extent::Renewed => emptying.place == edge.place,
                Extent::One => {
                    !edge.accumulates() || !edge.at.is_some_and(in_loop) || in_loop(emptying.at)
                }
                Extent::BulkyField | Extent::Some | Extent::All => true,
            };
            applies && edge.at.is_none_or(|at| at < emptying.at || comes_round(at))
        })
    }

    /// No summary rests on what may have been taken out again by the end of the method.
    pub(super) fn doubt_emptied(&mut self) {
        if self.space.emptyings.is_empty() {
            return;
        }
        for index in 0..self.space.graph.edges.len() {
            let edge = self.space.graph.edges[index];
            // A stream is as large as its source while it is read, and is seldom handed on closed.
            if (self.emptyings_after(&edge)).any(|it| it.extent != Extent::Closing) {
                self.space.graph.edges[index].standing = Standing::Possible;
            }
        }
    }
}
