//! The finished graph, and the questions that it answers.

use smallvec::SmallVec;

use super::change::{Change, Removal};
use super::object::Object;
use super::{Certainty, Coverage, Edge, Effect, Link, ObjectId, Place, Route, SizeSource};
use crate::classfile::InsnId;
use crate::flow::Bits;
use crate::ir::{Loop, Operation, TypeKey, ValueId};
use crate::memory::context::{Call, Context};
use crate::memory::domains::Traits;
use crate::program::Behaviour;

/// A store that could go to more objects than this counts as an escape.
const MAX_BASES: usize = 24;

pub struct PointsTo<'a> {
    pub cx: Context<'a>,
    pub objects: Vec<Object>,
    pub edges: Vec<Edge>,
    pub changes: Vec<Change>,
    /// Sorted by object and place.
    pub removals: Vec<Removal>,
    pub closings: Vec<(ObjectId, InsnId)>,
    pub cuts: Vec<Cut>,
    /// The objects that have a size of their own, each with the value that makes it, in that order.
    pub sized: Vec<(ObjectId, ValueId, SizeSource)>,
    /// Whether any size is worth working out. In most methods none is.
    pub has_sizes: bool,
    /// What the tables say of any of the calls, and the calls that have a hazard or make a request.
    /// In most methods these spare a search.
    pub(super) behaviours: Behaviour,
    pub hazardous: SmallVec<ValueId, 8>,
    pub lambdas_run: Vec<LambdaRun>,
    pub callbacks: Vec<CallbackRun>,
    pub returned: SmallVec<ValueId, 4>,
    /// Whether it adds to a parameter, and whether it stores into something that one holds.
    pub accumulates: bool,
    pub stores_deep: bool,
}

/// A call that takes the first few elements of `source`.
#[derive(Clone, Copy)]
pub struct Cut {
    pub source: ValueId,
    pub at: InsnId,
    /// How many elements it takes at most.
    pub most: i32,
}

/// A call that runs a parameter as a function.
#[derive(Clone, Copy)]
pub struct CallbackRun {
    pub call: ValueId,
    /// Its position among the operands of that call, and among those of the method.
    pub operand: usize,
    pub parameter: usize,
}

/// A call that runs a lambda which was made here.
#[derive(Clone, Copy)]
pub struct LambdaRun {
    pub call: ValueId,
    pub lambda: ValueId,
    /// Whether it does so for each element of something.
    pub is_repeated: bool,
}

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

/// The graph at one moment: the same edges, each as certain as it is then.
#[derive(Clone, Copy)]
pub struct Snapshot<'a> {
    pub graph: &'a PointsTo<'a>,
    pub edges: &'a [Edge],
}

impl<'a> Snapshot<'a> {
    /// The newest comes first.
    #[inline]
    pub fn edges_from(self, object: ObjectId) -> impl Iterator<Item = &'a Edge> {
        let numbered = |number: u32| self.edges.get((number as usize).wrapping_sub(1));
        std::iter::successors(numbered(self.graph[object].last_edge), move |it| {
            numbered(it.previous)
        })
    }
}

impl<Id: Into<ObjectId>> std::ops::Index<Id> for PointsTo<'_> {
    type Output = Object;

    #[inline]
    fn index(&self, id: Id) -> &Object {
        &self.objects[id.into().index()]
    }
}

impl<Id: Into<ObjectId>> std::ops::IndexMut<Id> for PointsTo<'_> {
    #[inline]
    fn index_mut(&mut self, id: Id) -> &mut Object {
        &mut self.objects[id.into().index()]
    }
}

impl<'a> PointsTo<'a> {
    pub(super) fn new(cx: Context<'a>) -> Self {
        let count = cx.body.value_count();
        let mut objects = Vec::with_capacity(count + 4);
        objects.resize(count, Object::default());
        Self {
            cx,
            objects,
            edges: Vec::with_capacity(count),
            changes: Vec::with_capacity(count / 8),
            removals: Vec::new(),
            closings: Vec::new(),
            cuts: Vec::new(),
            sized: Vec::new(),
            has_sizes: false,
            behaviours: Behaviour::empty(),
            hazardous: SmallVec::new(),
            lambdas_run: Vec::new(),
            callbacks: Vec::new(),
            returned: SmallVec::new(),
            accumulates: false,
            stores_deep: false,
        }
    }

    /// Something that a callee made.
    pub(super) fn add(&mut self, at: Option<InsnId>) -> ObjectId {
        self.objects.push(Object {
            at,
            type_key: TypeKey::REFERENCE,
            ..Object::default()
        });
        ObjectId(self.objects.len() as u32 - 1)
    }

    #[inline]
    pub(super) fn connect(&mut self, edge: Edge) {
        let from = &mut self.objects[edge.from.index()];
        from.is_alias |= edge.link.makes_alias();
        let previous = std::mem::replace(&mut from.last_edge, self.edges.len() as u32 + 1);
        self.edges.push(Edge { previous, ..edge });
    }

    /// It takes effect once every alias is known.
    pub(super) fn change(
        &mut self,
        target: impl Into<ObjectId>,
        at: InsnId,
        route: Route,
        effect: Effect,
    ) {
        let target = target.into();
        self.changes.push(Change {
            target,
            at,
            route,
            effect,
        });
    }

    /// Puts something that a callee makes into `target`.
    pub(super) fn put_new(
        &mut self,
        target: ValueId,
        at: InsnId,
        route: Route,
        place: Place,
    ) -> ObjectId {
        let made = self.add(Some(at));
        self.change(target, at, route, Effect::Store(made, place));
        made
    }

    /// Something that `holder` has from the start, and that can be taken out again.
    pub(super) fn hold_new(
        &mut self,
        holder: ValueId,
        at: Option<InsnId>,
        place: Place,
    ) -> ObjectId {
        let held = self.add(at);
        self.connect(Edge {
            at,
            place,
            ..Edge::new(holder, Link::Holds, held)
        });
        held
    }

    pub(super) fn note_size(
        &mut self,
        object: impl Into<ObjectId>,
        by: ValueId,
        source: SizeSource,
    ) {
        self.has_sizes |= !matches!(
            source,
            SizeSource::Copy | SizeSource::Appended | SizeSource::Growth
        );
        self.sized.push((object.into(), by, source));
    }

    pub fn ids(&self) -> impl Iterator<Item = ObjectId> + use<> {
        (0..self.objects.len() as u32).map(ObjectId)
    }

    pub fn is_reference(&self, value: ValueId) -> bool {
        self[value].type_key.is_reference()
    }

    /// The calls of which the tables say any of this.
    pub fn calls_that(&self, any: Behaviour) -> impl Iterator<Item = Call<'a>> + use<'a> {
        let calls = self.behaviours.intersects(any).then(|| self.cx.calls());
        (calls.into_iter().flatten()).filter(move |it| it.summary.behaviour.intersects(any))
    }

    pub fn is_made_in(&self, object: ObjectId, around: &Loop) -> bool {
        self[object].at.is_some_and(|at| around.contains(at))
    }

    /// The value of the body that an object is, if it is one.
    pub fn value(&self, object: ObjectId) -> Option<ValueId> {
        (object.index() < self.cx.body.value_count()).then_some(ValueId(object.0 as u16))
    }

    pub fn operation(&self, object: ObjectId) -> Option<Operation> {
        self.cx.body.operation(self.value(object)?)
    }

    pub fn parameter_index(&self, object: ObjectId) -> Option<usize> {
        self.cx.body.parameter_index(self.value(object)?)
    }

    /// Without other `edges`, it shows all that is ever stored, whatever is taken out again.
    pub fn snapshot_of<'s>(&'s self, edges: Option<&'s [Edge]>) -> Snapshot<'s> {
        let (graph, edges) = (self, edges.unwrap_or(&self.edges));
        Snapshot { graph, edges }
    }

    #[inline]
    pub fn edges_from(&self, object: ObjectId) -> impl Iterator<Item = &Edge> {
        self.snapshot_of(None).edges_from(object)
    }

    /// The objects that `object` is another name for, or else itself.
    pub fn origins(&self, object: ObjectId) -> impl Iterator<Item = ObjectId> + Clone + use<> {
        let bases = self.bases(object, |link| link == Link::Is);
        bases.into_iter().map(|base| base.object)
    }

    /// Those of [`Traits::OWN`] that the object has, or what it is an alias or a view of.
    pub fn own_traits(&self, object: ObjectId) -> Traits {
        let mut traits = self[object].traits;
        if self[object].is_alias {
            let bases = self.bases(object, |link| matches!(link, Link::Is | Link::Views));
            traits |= bases.iter().map(|it| self[it.object].traits).collect();
        }
        traits & Traits::OWN
    }

    /// The objects that a write to `target` really goes to.
    pub fn bases(&self, target: ObjectId, follows: impl Fn(Link) -> bool) -> SmallVec<Base, 4> {
        let step = |from: Base, object: ObjectId| Base {
            object,
            in_memory: from.in_memory || self[object].traits.contains(Traits::IN_MEMORY),
            ..from
        };
        let mut met = SmallVec::<_, 4>::from([step(Base::default(), target)]);
        if !self[target].is_alias && target != ObjectId::NULL {
            return met;
        }
        let (mut bases, mut visited) = (SmallVec::new(), 0);
        while let Some(&base) = met.get(visited) {
            visited += 1;
            let mut is_last = true;
            let edges = (self.edges_from(base.object)).take_while(|_| self[base.object].is_alias);
            for edge in edges.filter(|edge| edge.link.makes_alias() && follows(edge.link)) {
                is_last = false;
                let mut next = step(base, edge.to);
                if met.len() > MAX_BASES {
                    (next.object, next.through_guess) = (ObjectId::GLOBAL, true);
                    return SmallVec::from([next]);
                }
                next.through_part |= edge.link.leads_to_whole();
                next.through_view |= edge.link == Link::Views;
                next.through_guess |= edge.is_guess;
                if met.iter().all(|other| other.object != edge.to) {
                    met.push(next);
                }
            }
            if is_last && base.object != ObjectId::NULL {
                bases.push(base);
            }
        }
        bases
    }

    /// Runs `relax` on the edges until it has nothing to add. It reads the first of an edge's `ends`,
    /// and tells whether it changed the second. Going both ways settles chains quickly.
    #[inline]
    pub fn propagate(
        &self,
        ends: impl Fn(&Edge) -> [ObjectId; 2],
        mut relax: impl FnMut(&Edge) -> bool,
    ) {
        let (mut read, last) = (Bits::with_capacity(self.objects.len()), self.edges.len());
        for sweep in (0..).take_while(|_| self.cx.fuel.burn(last)) {
            // Another sweep is due only if an object changes after this one has read it.
            let mut is_settled = true;
            for index in 0..last {
                let edge = &self.edges[if sweep % 2 == 0 {
                    index
                } else {
                    last - 1 - index
                }];
                let [source, target] = ends(edge).map(ObjectId::index);
                read.insert(source);
                is_settled &= !(relax(edge) & read.contains(target));
            }
            if is_settled {
                break;
            }
            read.clear();
        }
    }

    /// The removals that may undo the store that made `edge`.
    pub fn removals_after(&self, edge: &Edge) -> impl Iterator<Item = &Removal> {
        let all = &self.removals[..];
        let those = |first: Place, last: Place| {
            let later =
                &all[all.partition_point(|it| (it.object, it.place) < (edge.from, first))..];
            &later[..later.partition_point(|it| (it.object, it.place) <= (edge.from, last))]
        };
        let (general, specific) = match edge.place {
            _ if !matches!(edge.link, Link::Holds | Link::Views) => Default::default(),
            Place::Permanent => Default::default(),
            Place::Field(_) => (
                those(Place::Unknown, Place::Unknown),
                those(edge.place, edge.place),
            ),
            _ => (those(Place::Unknown, Place::Permanent), &[][..]),
        };
        // A loop that makes the container anew does not bring a removal round again.
        let loops = |at| self.cx.body.control.loops_since(self[edge.from].at, at);
        general.iter().chain(specific).filter(move |removal| {
            let comes_round = |at| at != removal.at && loops(at).any(|it| it.contains(removal.at));
            let in_loop = |at| loops(at).next().is_some();
            let applies = match removal.coverage {
                Coverage::Closing => true,
                _ if edge.link == Link::Views => false,
                Coverage::Capacity => edge.place == Place::Capacity,
                _ if edge.place == Place::Capacity => false,
                Coverage::Field | Coverage::Renewed => removal.place == edge.place,
                Coverage::One if edge.place == Place::Rows => in_loop(removal.at),
                Coverage::One => {
                    !edge.place.accumulates()
                        || !edge.at.is_some_and(in_loop)
                        || in_loop(removal.at)
                }
                Coverage::BulkyField | Coverage::Some | Coverage::All => true,
            };
            applies && edge.at.is_none_or(|at| at < removal.at || comes_round(at))
        })
    }

    /// The edges as they are at the end of the method. What may have been taken out is no evidence.
    pub fn edges_on_return(&self) -> Vec<Edge> {
        let mut edges = self.edges.clone();
        for edge in edges.iter_mut().take_while(|_| !self.removals.is_empty()) {
            // A stream is as large as its source while it is read, and is seldom handed on closed.
            if (self.removals_after(edge)).any(|it| it.coverage != Coverage::Closing) {
                edge.certainty = Certainty::Possible;
            }
        }
        edges
    }
}
