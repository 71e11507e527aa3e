//! The retained size of an object, counting the trips of the loops that fill containers.

use smallvec::SmallVec;

use super::Estimator;
use crate::classfile::InsnId;
use crate::flow::Bits;
use crate::ir::{Loop, TypeKey};
use crate::memory::context::Call;
use crate::memory::domains::{Amount, Holders, Size, Traits};
use crate::memory::points_to::{Certainty, Edge, Link, ObjectId, Place, PointsTo};
use crate::memory::reach::{Instances, Reach};
use crate::program::Behaviour;

/// Deeper nesting, of objects or of loops, adds nothing to a size.
const MAX_DEPTH: usize = 32;
/// A loop's trips may be the length of something, whose size is needed in the middle of another.
const MAX_NESTING: u8 = 2;
/// Following an edge here takes as long as this many elsewhere.
const FUEL_PER_EDGE: usize = 16;
pub const REFERENCE_BYTES: f64 = 4.0;
pub const SMALLEST_OBJECT_BYTES: f64 = 16.0;

/// What does not count, because it stays alive anyway.
#[derive(Clone, Copy)]
pub enum Except<'a> {
    Nothing,
    EscapedTo(Holders),
    Reached(&'a Reach<'a>),
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Retained {
    pub size: Size,
    /// The object that takes up the most, or the container of the many that do.
    pub source: ObjectId,
    /// The instruction that makes or stores it; none if a caller did.
    pub at: Option<InsnId>,
    /// Whether a loop around that instruction gathers it.
    pub is_gathered: bool,
}

impl Retained {
    pub fn join(self, other: Self, threshold: f64) -> Self {
        if other.size.exceeds(&self.size, threshold) {
            other
        } else {
            self
        }
    }
}

impl Estimator<'_> {
    /// The memory that hangs from `root` by known edges.
    pub fn retained(&self, root: impl Into<ObjectId>, except: Except) -> Retained {
        self.walk(except, |walk| walk.object(root.into(), 0, false))
    }

    /// The same, whatever else holds it.
    pub fn size(&self, root: impl Into<ObjectId>) -> Size {
        self.retained(root, Except::Nothing).size
    }

    /// What one store adds to its holder.
    pub(super) fn retained_by(&self, edge: &Edge) -> Retained {
        self.walk(Except::Nothing, |walk| walk.held(edge, 0, false))
    }

    fn walk(&self, except: Except, start: impl FnOnce(&mut Walk) -> Retained) -> Retained {
        let (graph, nesting) = (self.snapshot.graph, self.nesting + 1);
        if !graph.has_sizes || nesting > MAX_NESTING {
            return Retained::default();
        }
        start(&mut Walk {
            estimator: Estimator { nesting, ..*self },
            graph,
            threshold: graph.cx.threshold(),
            except,
            met: Bits::with_capacity(graph.objects.len()),
            trip: None,
        })
    }
}

/// It counts each object once. `is_repeated` says that an object stands for many, so that it changes
/// little if something else holds one instance.
struct Walk<'a> {
    estimator: Estimator<'a>,
    graph: &'a PointsTo<'a>,
    threshold: f64,
    except: Except<'a>,
    met: Bits,
    trip: Option<Trip>,
}

/// The walk is below something that each trip of a loop makes anew.
struct Trip {
    around: Loop,
    /// What it has met that is older than the loop, and that all trips therefore share.
    shared: SmallVec<ObjectId, 2>,
}

impl Walk<'_> {
    fn is_excepted(&self, id: ObjectId, is_repeated: bool) -> bool {
        match self.except {
            Except::Nothing => false,
            Except::EscapedTo(holders) => self.estimator.escapes.of(id).may.meet(holders),
            Except::Reached(reach) if is_repeated => reach.instances(id) == Instances::All,
            Except::Reached(reach) => reach.contains(id),
        }
    }

    fn object(&mut self, id: ObjectId, depth: usize, is_repeated: bool) -> Retained {
        if self.is_excepted(id, is_repeated)
            || self.met.contains(id.index())
            || depth > MAX_DEPTH
            || id == ObjectId::GLOBAL
        {
            return Retained::default();
        }
        let graph = self.graph;
        if let Some(Trip { around, shared }) = &mut self.trip
            && !graph.origins(id).any(|it| graph.is_made_in(it, around))
        {
            shared.push(id);
            return Retained::default();
        }
        self.met.insert(id.index());
        let (object, threshold, depth) = (self.graph[id], self.threshold, depth + 1);
        let mut sum = self.estimator.sizes.own(id);
        let mut largest = Retained {
            size: sum,
            source: id,
            at: object.at,
            is_gathered: false,
        };
        let (mut alias, fuel) = (Retained::default(), self.graph.cx.fuel);
        let edges = self.estimator.snapshot.edges_from(id);
        let edges = edges.take_while(|_| fuel.burn(FUEL_PER_EDGE));
        for edge in edges.filter(|edge| edge.certainty == Certainty::Known) {
            match edge.link {
                Link::Has | Link::TakenFrom => {}
                Link::Is => alias = alias.join(self.object(edge.to, depth, is_repeated), threshold),
                Link::PartOf | Link::ElementOf => {
                    alias = alias.join(self.part(edge, depth, is_repeated), threshold)
                }
                Link::Holds | Link::Views => {
                    let held = self.held(edge, depth, is_repeated);
                    sum = sum.plus(held.size, threshold);
                    largest = largest.join(held, threshold);
                }
            }
        }
        largest.size = sum;
        if let Some(at) = object.at.filter(|_| object.is_chained) {
            largest.size = with_overhead(sum, SMALLEST_OBJECT_BYTES, threshold);
            largest = self.repeat(largest, id, (None, at), 1);
        }
        largest.join(alias, threshold)
    }

    /// What an edge adds to its holder, over all the trips of the loops that store it.
    fn held(&mut self, edge: &Edge, depth: usize, is_repeated: bool) -> Retained {
        let Some(at) = edge.at.filter(|_| edge.place.accumulates()) else {
            return self.object(edge.to, depth, is_repeated);
        };
        let (graph, made) = (self.graph, self.graph[edge.from].at);
        let innermost = graph.cx.body.control.loops_since(made, at).next();
        let is_new = |it| {
            innermost.map_or(graph[it].at.is_some(), |around| {
                graph.is_made_in(it, around)
            })
        };
        let is_new_each_time = graph.origins(edge.to).all(is_new);
        let is_repeated = is_repeated || innermost.is_some() && is_new_each_time;
        let trip = innermost.filter(|_| is_new_each_time).map(|&around| Trip {
            around,
            shared: SmallVec::new(),
        });
        let (one, shared) = self.within(trip, |walk| walk.object(edge.to, depth, is_repeated));
        let is_own = is_new_each_time
            && graph.value(edge.to).is_some()
            && !graph[edge.to].traits.contains(Traits::FOREIGN)
            && !matches!(self.except, Except::Reached(reach) if reach.instances(edge.to) == Instances::All);
        let bytes = f64::from(edge.place == Place::Element) * REFERENCE_BYTES
            + f64::from(is_own) * SMALLEST_OBJECT_BYTES;
        let each = if is_new_each_time {
            one.size
        } else {
            Size::default()
        };
        let size = with_overhead(each, bytes, self.threshold);
        let all = self.repeat(Retained { size, ..one }, edge.from, (made, at), MAX_DEPTH);
        // References to what stays alive anyway are a small part of any input.
        let is_open =
            (all.size.grows || all.size.is_scaled()) && !all.size.is_proved(self.threshold);
        if is_open && self.is_also_kept_elsewhere(edge) {
            return Retained::default();
        }
        if is_new_each_time {
            let once =
                |all: Retained, it| all.join(self.object(it, depth, false), graph.cx.threshold());
            shared.into_iter().fold(all, once)
        } else {
            one.join(all, self.threshold)
        }
    }

    /// Whether what `stored` adds is known to come from, or also to be in, something that stays alive.
    fn is_also_kept_elsewhere(&self, stored: &Edge) -> bool {
        let (graph, edges) = (self.graph, self.estimator.snapshot.edges);
        let stays = |holder| holder != stored.from && self.is_excepted(holder, false);
        let mut sources = graph.bases(stored.to, |_| true).into_iter();
        let keeps_it = |it: &Edge| {
            it.to == stored.to && it.is_known_hold() && it.place.accumulates() && stays(it.from)
        };
        graph.value(stored.to).is_some()
            && graph.cx.fuel.burn(edges.len())
            && (sources.any(|it| it.through_part && !it.through_guess && stays(it.object))
                || edges.iter().any(keeps_it))
    }

    /// Also gives what the trips share. Without a `trip`, the present one goes on.
    fn within(
        &mut self,
        trip: Option<Trip>,
        walk: impl FnOnce(&mut Self) -> Retained,
    ) -> (Retained, SmallVec<ObjectId, 2>) {
        let Some(trip) = trip else {
            return (walk(self), SmallVec::new());
        };
        let outer = self.trip.replace(trip);
        let retained = walk(self);
        let inner = std::mem::replace(&mut self.trip, outer);
        (retained, inner.map(|it| it.shared).unwrap_or_default())
    }

    /// Multiplies by the innermost `loops` around `at` that began after the container was `made`.
    fn repeat(
        &self,
        mut each: Retained,
        source: ObjectId,
        (made, at): (Option<InsnId>, InsnId),
        loops: usize,
    ) -> Retained {
        let (cx, mut inner) = (self.graph.cx, at..=at);
        let loops = if each.size.is_nothing() { 0 } else { loops };
        for around in cx.body.control.loops_since(made, at).take(loops) {
            cx.fuel.burn(cx.body.control.jump_count());
            if cx.body.control.leaves_after(around, *inner.end()) {
                continue;
            }
            let (trips, is_exact) = self.estimator.trips(around);
            let is_exact = is_exact && !cx.body.control.trip_may_skip(around, inner);
            each = Retained {
                size: each.size.repeated(trips, is_exact, self.threshold),
                source,
                at: Some(at),
                is_gathered: true,
            };
            inner = around.first..=around.last;
        }
        each
    }

    fn part(&mut self, edge: &Edge, depth: usize, is_repeated: bool) -> Retained {
        // Of an object that was there before, only the parts that were put in here are known.
        let escape = self.estimator.escapes.of(edge.to);
        if escape.known.meet(Holders::OUTSIDE) {
            return Retained::default();
        }
        // Each trip may take another piece of the same whole.
        let trip = self.trip.take();
        let whole = self.object(edge.to, depth, is_repeated);
        self.trip = trip;
        let is_shared = (self.trip.as_ref())
            .is_some_and(|it| !whole.at.is_some_and(|at| it.around.contains(at)));
        let (part, carrier) = (&self.graph[edge.from], whole.size.carrier);
        // Kotlin's `associate` takes a pair apart again, with no cast to tell which half is which.
        let is_pair = |it: Call| it.summary.does(Behaviour::WRAPS) && !it.callee.has_receiver;
        let is_half = part.type_key.is_object()
            && (self.graph.value(edge.to))
                .and_then(|it| self.graph.cx.call(it))
                .is_some_and(is_pair);
        let is_the_bulk = part.type_key == carrier || is_half;
        match whole.size.piece {
            // Such as the key of a map whose values are large.
            _ if !is_the_bulk && part.is_plain && carrier.is_primitive_array() => {
                Retained::default()
            }
            Some(piece) if is_the_bulk || edge.link == Link::ElementOf => Retained {
                size: Size::of(Amount::Constant(piece.into()), carrier),
                source: edge.from,
                is_gathered: false,
                ..whole
            },
            None if is_the_bulk && !is_shared => whole,
            _ => Retained::default(),
        }
    }
}

/// The overhead is left out beside a substantial size, so that that stays a round figure.
pub fn with_overhead(size: Size, bytes: f64, threshold: f64) -> Size {
    let bytes = if size.is_substantial() { 0.0 } else { bytes };
    let overhead = Size::of(Amount::Constant(bytes), TypeKey::REFERENCE);
    size.plus(overhead, threshold)
}
