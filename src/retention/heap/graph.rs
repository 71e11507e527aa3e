//! The objects that one method deals with, and how they refer to one another.

use smallvec::SmallVec;

use super::object::{Edge, Held, Link, Object, ObjectId, Standing};
use crate::classfile::InsnId;
use crate::retention::flags::Traits;
use crate::retention::keys::TypeKey;
use crate::retention::summary::Size;

/// An object that another is an alias, a part or a view of.
#[derive(Clone, Copy, Debug, Default)]
pub struct Base {
    pub object: ObjectId,
    pub through_part: bool,
    pub through_view: bool,
    pub through_guess: bool,
    /// Whether anything on the way is an in-memory stream or builder.
    pub in_memory: bool,
}

#[derive(Default)]
pub struct Graph {
    pub objects: Vec<Object>,
    pub edges: Vec<Edge>,
    sizes: Vec<Size>,
    /// The edges followed so far, by which callers bound their time.
    pub work: usize,
    pending: Vec<(ObjectId, Held)>,
}

impl std::ops::Index<ObjectId> for Graph {
    type Output = Object;

    #[inline]
    fn index(&self, id: ObjectId) -> &Object {
        &self.objects[id.index()]
    }
}

impl std::ops::IndexMut<ObjectId> for Graph {
    #[inline]
    fn index_mut(&mut self, id: ObjectId) -> &mut Object {
        &mut self.objects[id.index()]
    }
}

impl Graph {
    /// A store that could go to more objects than this counts as an escape.
    const MAX_BASES: usize = 24;

    pub fn reset(&mut self, values: usize) {
        self.objects.clear();
        self.objects.resize(values, Object::default());
        self.edges.clear();
        self.sizes.clear();
        self.work = 0;
    }

    /// Something that a callee made.
    pub fn add(&mut self, at: Option<InsnId>) -> ObjectId {
        self.objects.push(Object {
            at,
            type_key: TypeKey::REFERENCE,
            ..Object::default()
        });
        ObjectId(self.objects.len() as u32 - 1)
    }

    #[inline]
    pub fn connect(&mut self, edge: Edge) {
        let from = &mut self.objects[edge.from.index()];
        from.is_alias |= edge.makes_alias();
        let previous = std::mem::replace(&mut from.last_edge, self.edges.len() as u32 + 1);
        self.edges.push(Edge { previous, ..edge });
    }

    /// The index of the newest edge from `object`.
    pub fn first_edge(&self, object: ObjectId) -> Option<usize> {
        (self[object].last_edge as usize).checked_sub(1)
    }

    pub fn next_edge(&self, edge: usize) -> Option<usize> {
        (self.edges[edge].previous as usize).checked_sub(1)
    }

    pub fn edges_from(&self, object: ObjectId) -> impl Iterator<Item = &Edge> {
        std::iter::successors(self.first_edge(object), |&edge| self.next_edge(edge))
            .map(|edge| &self.edges[edge])
    }

    /// The object's own size, without what it holds.
    pub fn size(&self, object: ObjectId) -> Option<Size> {
        (self[object].size as usize)
            .checked_sub(1)
            .map(|index| self.sizes[index])
    }

    pub fn set_size(&mut self, object: ObjectId, size: Size) {
        self.sizes.push(size);
        self[object].size = self.sizes.len() as u32;
    }

    /// The objects that `object` is another name for, or else itself.
    pub fn origins(&self, object: ObjectId) -> impl Iterator<Item = ObjectId> + Clone + use<> {
        self.bases(object, |link| link == Link::Is)
            .into_iter()
            .map(|base| base.object)
    }

    /// The objects that a write to `target` really goes to.
    pub fn bases(&self, target: ObjectId, follows: impl Fn(Link) -> bool) -> SmallVec<[Base; 4]> {
        let mut bases = SmallVec::new();
        if !self[target].is_alias && target != ObjectId::NULL {
            let in_memory = self[target].traits.contains(Traits::IN_MEMORY);
            bases.push(Base {
                object: target,
                in_memory,
                ..Base::default()
            });
            return bases;
        }
        let mut met = SmallVec::<[Base; 8]>::new();
        met.push(Base {
            object: target,
            ..Base::default()
        });
        let mut visited = 0;
        while let Some(&(mut base)) = met.get(visited) {
            visited += 1;
            base.in_memory |= self[base.object].traits.contains(Traits::IN_MEMORY);
            let mut is_last = true;
            let edges = self
                .edges_from(base.object)
                .take_while(|_| self[base.object].is_alias);
            for edge in edges.filter(|edge| edge.makes_alias() && follows(edge.link)) {
                is_last = false;
                if met.len() > Self::MAX_BASES {
                    return SmallVec::from_slice(&[Base {
                        object: ObjectId::WORLD,
                        through_guess: true,
                        ..base
                    }]);
                }
                if met.iter().all(|other| other.object != edge.to) {
                    met.push(Base {
                        object: edge.to,
                        through_part: base.through_part || edge.leads_to_whole(),
                        through_view: base.through_view || edge.link == Link::Views,
                        through_guess: base.through_guess || !edge.is_sure,
                        in_memory: base.in_memory,
                    });
                }
            }
            if is_last && base.object != ObjectId::NULL {
                bases.push(base);
            }
        }
        bases
    }

    pub fn release_all(&mut self) {
        self.work += self.objects.len();
        self.objects
            .iter_mut()
            .for_each(|object| object.held = Held::No);
    }

    /// Marks what `root` keeps alive. Guesses count, unless only `sure` holders are asked for.
    pub fn hold(&mut self, root: ObjectId, sure: bool) {
        self.pending.push((root, Held::One));
        while let Some((object, held)) = self.pending.pop() {
            if self[object].held >= held {
                continue;
            }
            self[object].held = held;
            let mut next = self.first_edge(object);
            while let Some(index) = next {
                let edge = self.edges[index];
                next = self.next_edge(index);
                self.work += 1;
                let counts = if sure {
                    edge.is_sure && !edge.leads_to_whole()
                } else {
                    // One element keeps little alive, but not once a loop has gathered them all.
                    edge.retains
                        || held == Held::All
                            && matches!(edge.link, Link::ElementOf | Link::TakenFrom)
                };
                if counts && edge.standing != Standing::Absent {
                    let gathers =
                        edge.accumulates() || edge.link == Link::Has || object == ObjectId::WORLD;
                    self.pending
                        .push((edge.to, if gathers { Held::All } else { held }));
                }
            }
        }
    }

    pub fn is_held(&self, object: ObjectId) -> bool {
        self[object].held != Held::No
    }
}
