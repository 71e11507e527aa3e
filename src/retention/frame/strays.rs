//! The objects whose trail is lost at a place where programs hand watched things over.
//!
//! A static field, a queue or a callback can lead anywhere, and following them would make nearly
//! all of a large program watched. So the variable at either end of such a way keeps its value,
//! and little is concluded about any other.

use rustc_hash::FxHashMap;

use crate::classfile::InsnId;
use crate::retention::flags::Traits;
use crate::retention::heap::{Effect, Extent, Heap, Holders, ObjectId, Place};
use crate::retention::sketch::Action;

/// Somewhere that an object can be read from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Shelf {
    /// By its symbol.
    Field(u32),
    /// Each read of a field is an object of its own, so the field stands for its container.
    ContainerIn(u32),
    Container(ObjectId),
}

pub struct Strays<'h> {
    heap: &'h Heap<'h>,
    /// The last instruction that empties each.
    emptied: FxHashMap<Shelf, InsnId>,
}

impl<'h> Strays<'h> {
    pub fn of(heap: &'h Heap<'h>) -> Self {
        let mut emptied = FxHashMap::default();
        for change in &heap.space.changes {
            let shelf = match change.effect {
                // Linked structures replace instance fields all the time, and keep what was there.
                Effect::Empty(_, Extent::Field) if change.target != ObjectId::WORLD => continue,
                Effect::Empty(Place::Field(field), _) => Shelf::Field(field),
                Effect::Empty(..) => container(heap, change.target),
                Effect::Store { .. } | Effect::Observe(_) => continue,
            };
            let last = emptied.entry(shelf).or_insert(change.at);
            *last = change.at.max(*last);
        }
        Self { heap, emptied }
    }

    pub fn include(&self, id: ObjectId) -> bool {
        let graph = &self.heap.space.graph;
        // What is in a weak collection passes that trait on to whatever is taken out.
        (graph[id].reach | graph[id].contents).intersects(Traits::WEAK | Traits::SUSPECTED)
            || graph
                .origins(id)
                .any(|origin| self.is_given_away(origin) || self.is_taken_over(origin))
    }

    /// Whether it is new, and then goes where anyone may find it.
    fn is_given_away(&self, id: ObjectId) -> bool {
        self.heap.is_new(id) && self.heap.space.graph[id].maybe_held.include(Holders::WORLD)
    }

    /// Whether whatever held or made it may have let go of it.
    fn is_taken_over(&self, id: ObjectId) -> bool {
        let (heap, graph) = (self.heap, &self.heap.space.graph);
        let Some(step) = heap.step(id) else {
            return false;
        };
        let is_emptied = |shelf| {
            let emptied = self.emptied.get(&shelf);
            !graph[id].is_plain && emptied.is_some_and(|&at| heap.sketch.may_follow(step.at, at))
        };
        let mut wholes = graph.edges_from(id).filter(|edge| edge.leads_to_whole());
        graph[id].traits.intersects(Traits::ITEM | Traits::UNTRACED)
            || match step.action {
                Action::Caught => heap.may_catch_holder(),
                Action::Get => is_emptied(Shelf::Field(step.detail)),
                _ => wholes.any(|edge| match container(heap, edge.to) {
                    shelf @ Shelf::ContainerIn(field) => {
                        is_emptied(shelf) || is_emptied(Shelf::Field(field))
                    }
                    shelf => is_emptied(shelf),
                }),
            }
    }
}

fn container(heap: &Heap, id: ObjectId) -> Shelf {
    heap.read_behind(id)
        .map_or(Shelf::Container(id), |read| Shelf::ContainerIn(read.detail))
}
