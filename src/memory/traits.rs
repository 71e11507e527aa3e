//! Where each object is from, and whether the program could notice its collection.
//!
//! **Domain.** For each object three sets of [`Traits`]: its own, those of what was put into it, and
//! those of all that it reaches. They pass up the edges of the points-to graph.
//!
//! **Join.** Union.
//!
//! **Kind.** May, as far as it sees. It is the lint's veto, so that nobody is advised to null a lock
//! or a weak key. It misses ways that lead through shared state, and no rewrite relies on it.
//!
//! **Fuel.** Without it the sets stay too small, so the method gets no summary and no finding.

use smallvec::SmallVec;

use super::domains::Traits;
use super::points_to::{Depth, Edge, Effect, Link, ObjectId, Place, PointsTo, Route};
use crate::ir::ValueId;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Labels {
    pub own: Traits,
    pub contents: Traits,
    pub reach: Traits,
    observed: Option<Depth>,
}

pub struct ObjectTraits {
    all: Vec<Labels>,
    /// Whether it observes what is inside some parameter.
    pub observes_contents: bool,
}

impl ObjectTraits {
    pub fn analyse(graph: &PointsTo) -> Self {
        let labels = graph.objects.iter().map(|object| Labels {
            own: object.traits,
            contents: object.contents,
            reach: object.traits - Traits::OWN,
            observed: None,
        });
        let mut this = Self {
            all: labels.collect(),
            observes_contents: false,
        };
        // Null and the like stand for many values, and none of them is worth keeping.
        this.all[..ValueId::FIXED].fill(Labels::default());
        for change in &graph.changes {
            if let Effect::Observe(depth) = change.effect {
                this.observe(graph, change.target, depth);
            }
        }
        let up = |edge: &Edge| [edge.to, edge.from];
        graph.propagate(up, |edge| this.transfer(graph, edge));
        if (this.all.iter()).any(|it| it.own.contains(Traits::WEAK_COLLECTION)) {
            this.observe_given_with_weak(graph);
            this.observe_weakly_stored(graph);
            graph.propagate(up, |edge| this.transfer(graph, edge));
        }
        this
    }

    pub fn of(&self, object: impl Into<ObjectId>) -> Labels {
        self.all[object.into().index()]
    }

    /// Passes traits from the end of an edge to its start, and tells whether that gained any.
    #[inline]
    fn transfer(&mut self, graph: &PointsTo, edge: &Edge) -> bool {
        let (to, from) = (self.of(edge.to), &mut self.all[edge.from.index()]);
        let (reach, contents) = match edge.link {
            Link::Is => (to.reach, to.contents | to.own & Traits::WEAK_COLLECTION),
            Link::Holds | Link::Views => {
                let held = to.reach - Traits::ITEM - Traits::WEAK_COLLECTION.when(edge.is_guess);
                (held, held)
            }
            Link::Has if graph[edge.from].is_plain => Default::default(),
            Link::Has => (to.reach & Traits::KEPT, Traits::empty()),
            // A part has only the traits of what was put into the whole: a field of a logger's
            // owner is no logger.
            Link::PartOf | Link::ElementOf | Link::TakenFrom => match graph[edge.from].is_plain {
                true => (
                    to.contents & Traits::OBSERVED,
                    to.contents & Traits::OBSERVED,
                ),
                false => (to.contents, to.contents),
            },
        };
        let gained = (reach - from.reach) | (contents - from.contents);
        (from.reach, from.contents) = (from.reach | reach, from.contents | contents);
        !gained.is_empty()
    }

    fn observe(&mut self, graph: &PointsTo, object: ObjectId, depth: Depth) {
        let mut pending = SmallVec::<_, 8>::from([(object, depth)]);
        while let Some((object, depth)) = pending.pop() {
            let labels = &mut self.all[object.index()];
            if object.index() < ValueId::FIXED || labels.observed >= Some(depth) {
                continue;
            }
            labels.observed = Some(depth);
            labels.own |= Traits::OBSERVED;
            labels.reach |= Traits::OBSERVED;
            if depth == Depth::Contents && graph.parameter_index(object).is_some() {
                self.observes_contents = true;
                // The caller learns what goes into it from the summary.
                if graph.cx.is_summary() {
                    continue;
                }
            }
            pending.extend(graph.edges_from(object).filter_map(|edge| {
                let is_inside = depth == Depth::Contents || edge.is_guess && edge.at.is_none();
                match edge.link {
                    Link::Is => Some((edge.to, depth)),
                    // What is only guessed to hold something may as well be it.
                    Link::Holds | Link::Views => is_inside.then_some((edge.to, depth)),
                    // A part may be anything that went into its whole.
                    link => link.leads_to_whole().then_some((edge.to, Depth::Contents)),
                }
            }));
        }
    }

    fn observe_weakly_stored(&mut self, graph: &PointsTo) {
        for change in &graph.changes {
            let is_collection = self.of(change.target).own.contains(Traits::WEAK_COLLECTION);
            if let Effect::Store(object, place) | Effect::MayStore(object, place) = change.effect
                && (change.route != Route::Direct
                    || is_collection && !matches!(place, Place::Field(_)))
                && self.has_weak(change.target)
            {
                // It may be a collection of keys.
                self.observe(graph, object, Depth::Contents);
            }
        }
    }

    /// Code that is not seen, and is given a weak collection, may fill it and may return it.
    fn observe_given_with_weak(&mut self, graph: &PointsTo) {
        for call in graph.cx.calls().filter(|it| it.summary.traits.is_unseen) {
            let Some(weak) = (call.operands.iter()).rposition(|&it| self.has_weak(it.into()))
            else {
                continue;
            };
            for (index, &operand) in call.operands.iter().enumerate() {
                if index != weak && graph.is_reference(operand) {
                    self.observe(graph, operand.into(), Depth::Contents);
                }
            }
            if graph.is_reference(call.id) && !graph[call.id].is_plain {
                self.all[call.id.index()].contents |= Traits::WEAK_COLLECTION;
                self.all[call.id.index()].reach |= Traits::WEAK_COLLECTION;
            }
        }
    }

    fn has_weak(&self, object: ObjectId) -> bool {
        (self.of(object).own | self.of(object).contents).contains(Traits::WEAK_COLLECTION)
    }

    /// Whether reading from a stream cannot block.
    pub fn is_in_memory(&self, graph: &PointsTo, stream: ValueId) -> bool {
        let reach = self.of(stream).reach;
        let bases = || graph.bases(stream.into(), |_| true).into_iter();
        let scans_text = || bases().any(|it| it.through_view && graph[it.object].is_plain);
        reach.contains(Traits::IN_MEMORY) || !reach.intersects(Traits::OPEN) && scans_text()
    }
}
