//! How much memory hangs from an object, counting the trips of the loops that fill containers.

use super::{Edge, Heap, Held, Holders, Link, ObjectId, Place, Standing};
use crate::classfile::InsnId;
use crate::retention::flags::Traits;
use crate::retention::keys::TypeKey;
use crate::retention::summary::{Amount, Size};

/// Deeper nesting, of objects or of loops, adds nothing to a size.
const MAX_DEPTH: usize = 32;
/// A loop's trips may be the length of something, which is weighed in the middle of a weighing.
pub const NESTED_WEIGHINGS: usize = 2;
/// Weighing an object takes as long as following this many edges.
const WORK_PER_OBJECT: usize = 16;
pub const REFERENCE_BYTES: f64 = 4.0;
pub const SMALLEST_OBJECT_BYTES: f64 = 16.0;

/// What does not count towards a weight, because it stays alive anyway.
#[derive(Clone, Copy, Debug)]
pub enum Without {
    Nothing,
    HeldBy(Holders),
    /// What the graph's `hold` has marked.
    Held,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Weight {
    pub size: Size,
    /// The object that takes up the most, or the container of the many that do.
    pub source: ObjectId,
    /// The instruction that makes or stores it; none if a caller did.
    pub at: Option<InsnId>,
    /// Whether a loop around that instruction gathers it.
    pub is_gathered: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Weighings {
    begun: u32,
    under_way: usize,
}

#[derive(Clone, Copy)]
struct Descent {
    /// The number of the weighing, which counts each object once.
    visit: u32,
    without: Without,
    depth: usize,
    /// Whether the object stands for many, so that holding one instance changes little.
    is_repeated: bool,
}

impl Heap<'_> {
    /// The memory that hangs from `root` by evident edges.
    pub fn weigh(&mut self, root: ObjectId, without: Without) -> Weight {
        self.descend(without, |heap, descent| heap.weigh_object(root, descent))
    }

    pub(super) fn weigh_edge(&mut self, edge: &Edge) -> Weight {
        self.descend(Without::Nothing, |heap, descent| {
            heap.weigh_held(edge, descent)
        })
    }

    fn descend(
        &mut self,
        without: Without,
        weigh: impl FnOnce(&mut Self, Descent) -> Weight,
    ) -> Weight {
        if !self.has_sizes || self.weighings.under_way == NESTED_WEIGHINGS {
            return Weight::default();
        }
        self.weighings.begun += 1;
        self.weighings.under_way += 1;
        let weight = weigh(
            self,
            Descent {
                visit: self.weighings.begun,
                without,
                depth: 0,
                is_repeated: false,
            },
        );
        self.weighings.under_way -= 1;
        weight
    }

    fn weigh_object(&mut self, id: ObjectId, descent: Descent) -> Weight {
        let (object, nesting) = (self.space.graph[id], self.weighings.under_way - 1);
        let is_held = match descent.without {
            Without::Nothing => false,
            Without::HeldBy(holders) => object.maybe_held.include(holders),
            Without::Held => {
                object.held
                    > if descent.is_repeated {
                        Held::One
                    } else {
                        Held::No
                    }
            }
        };
        if is_held
            || object.visits[nesting] == descent.visit
            || descent.depth > MAX_DEPTH
            || id == ObjectId::WORLD
        {
            return Weight::default();
        }
        self.space.graph[id].visits[nesting] = descent.visit;
        self.space.graph.work += WORK_PER_OBJECT;
        let descent = Descent {
            depth: descent.depth + 1,
            ..descent
        };
        let threshold = self.facts.threshold;
        let heavier = |one: Weight, other: Weight| {
            if other.size.exceeds(&one.size, threshold) {
                other
            } else {
                one
            }
        };
        let mut sum = self.space.graph.size(id).unwrap_or_default();
        let mut heaviest = Weight {
            size: sum,
            source: id,
            at: object.at,
            is_gathered: false,
        };
        let mut alias = Weight::default();
        let mut next = self.space.graph.first_edge(id);
        while let Some(index) = next.filter(|_| self.has_time()) {
            let edge = self.space.graph.edges[index];
            next = self.space.graph.next_edge(index);
            match edge.link {
                _ if edge.standing != Standing::Evident => {}
                Link::Has | Link::TakenFrom => {}
                Link::Is => alias = heavier(alias, self.weigh_object(edge.to, descent)),
                Link::PartOf | Link::ElementOf => {
                    alias = heavier(alias, self.weigh_part(&edge, descent))
                }
                Link::Holds | Link::Views => {
                    let held = self.weigh_held(&edge, descent);
                    sum = sum.plus(held.size, threshold);
                    heaviest = heavier(heaviest, held);
                }
            }
        }
        let mut weight = Weight {
            size: sum,
            ..heaviest
        };
        if let Some(at) = object.at.filter(|_| object.is_chained) {
            weight.size = weight
                .size
                .plus(overhead(SMALLEST_OBJECT_BYTES, weight.size), threshold);
            weight = self.repeat(weight, id, at, None, 1);
        }
        heavier(weight, alias)
    }

    /// What an edge adds to its holder, over all the trips of the loops that store it.
    fn weigh_held(&mut self, edge: &Edge, descent: Descent) -> Weight {
        let Some(at) = edge.at.filter(|_| edge.accumulates()) else {
            return self.weigh_object(edge.to, descent);
        };
        let graph = &self.space.graph;
        let (made, held) = (graph[edge.from].at, graph[edge.to]);
        let innermost = self.sketch.loops_since(made, at).next();
        let is_new = |origin: ObjectId| {
            graph[origin]
                .at
                .is_some_and(|origin| innermost.is_none_or(|around| around.contains(origin)))
        };
        let is_new_each_time = graph.origins(edge.to).all(is_new);
        let is_repeated = descent.is_repeated || innermost.is_some() && is_new_each_time;
        let mut weight = self.weigh_object(
            edge.to,
            Descent {
                is_repeated,
                ..descent
            },
        );

        let is_own = is_new_each_time
            && self.value(edge.to).is_some()
            && !held.traits.contains(Traits::OPAQUE)
            && held.held != Held::All;
        let reference = if edge.place == Place::Element {
            REFERENCE_BYTES
        } else {
            0.0
        };
        let bytes = reference + if is_own { SMALLEST_OBJECT_BYTES } else { 0.0 };
        if is_new_each_time {
            weight.size = weight
                .size
                .plus(overhead(bytes, weight.size), self.facts.threshold);
            return self.repeat(weight, edge.from, at, made, MAX_DEPTH);
        }
        let references = self.repeat(
            Weight {
                size: overhead(bytes, Size::default()),
                ..weight
            },
            edge.from,
            at,
            made,
            MAX_DEPTH,
        );
        if references.size.exceeds(&weight.size, self.facts.threshold) {
            references
        } else {
            weight
        }
    }

    /// Multiplies by the innermost `loops` around `at` that began after the container was `made`.
    fn repeat(
        &mut self,
        mut weight: Weight,
        container: ObjectId,
        at: InsnId,
        made: Option<InsnId>,
        loops: usize,
    ) -> Weight {
        let mut inner = at..=at;
        for around in self
            .sketch
            .loops_since(made, at)
            .take(if weight.size.is_nothing() { 0 } else { loops })
        {
            if self.sketch.leaves_after(around, *inner.end()) {
                continue;
            }
            let (trips, exact) = self.trips(around);
            self.space.graph.work += self.sketch.jump_count();
            let exact = exact && !self.sketch.trip_may_skip(around, inner);
            let size = weight.size.repeated(trips, exact, self.facts.threshold);
            weight = Weight {
                size,
                source: container,
                at: Some(at),
                is_gathered: true,
            };
            inner = around.first..=around.last;
        }
        weight
    }

    fn weigh_part(&mut self, edge: &Edge, descent: Descent) -> Weight {
        // Of an object that was there before, only the parts that were put in here are known.
        if self.space.graph[edge.to]
            .surely_held
            .include(Holders::OUTSIDE)
        {
            return Weight::default();
        }
        let whole = self.weigh_object(edge.to, descent);
        let (part, carrier) = (&self.space.graph[edge.from], whole.size.carrier);
        let is_the_bulk = part.type_key == carrier;
        match whole.size.piece {
            // Such as the key of a map whose values are large.
            _ if !is_the_bulk && part.is_plain && carrier.is_primitive_array() => Weight::default(),
            Some(piece) if is_the_bulk || edge.link == Link::ElementOf => {
                let size = Size::of(Amount::Constant(piece.into()), whole.size.carrier);
                Weight {
                    size,
                    source: edge.from,
                    is_gathered: false,
                    ..whole
                }
            }
            None if is_the_bulk => whole,
            _ => Weight::default(),
        }
    }
}

/// It is left out beside a substantial size, so that that stays a round figure.
pub fn overhead(bytes: f64, beside: Size) -> Size {
    let bytes = if beside.is_substantial() { 0.0 } else { bytes };
    Size::of(Amount::Constant(bytes), TypeKey::REFERENCE)
}
