//! What the rewriter may do with each variable of a method.

use fixedbitset::FixedBitSet;

use super::Frame;
use super::strays::Strays;
use crate::classfile::InsnId;
use crate::finding::Rule;
use crate::flow::VarId;
use crate::retention::flags::Traits;
use crate::retention::heap::{Holders, Link, ObjectId, Standing};
use crate::retention::sketch::{Action, ValueId};
use crate::retention::summary::{HazardKind, Manner};

/// An array of primitives up to this size may linger.
const TRIVIAL_BYTES: f64 = 256.0;

/// How long a variable's value must, and may, stay a root.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hold {
    /// The program may notice its collection: it must stay a root as long as before.
    Keep,
    /// As `Keep`, only because nothing is known of it. It may give way to a finding in its slot.
    Doubtful,
    /// It may die after its last use.
    Free,
    /// As `Free`, and it is null or so small that it may also linger longer than before.
    Trivial,
}

impl Hold {
    pub fn stays(self) -> bool {
        matches!(self, Self::Keep | Self::Doubtful)
    }
}

/// The variable's stale value must be no root when the instruction runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Release {
    pub variable: VarId,
    pub before: InsnId,
    /// The rule of the finding that asks for it.
    pub rule: Rule,
}

#[derive(Clone, Debug, Default)]
pub struct Lifetimes {
    /// By variable.
    pub holds: Vec<Hold>,
    pub releases: Vec<Release>,
}

/// A dead variable that is all that keeps something alive whose collection would be noticed.
#[derive(Clone, Copy, Debug)]
pub struct Fragile {
    pub variable: VarId,
    pub hazard: InsnId,
    pub kind: HazardKind,
    /// Whether it is weakly referred to, as opposed to having something to lose.
    pub is_observed: bool,
}

impl Frame<'_> {
    pub fn holds(&mut self) -> Vec<Hold> {
        let mut holds = vec![Hold::Trivial; self.flow.variables.count()];
        let mut unknown = FixedBitSet::with_capacity(holds.len());
        let strays = Strays::of(&self.heap);
        for variable in self.references() {
            holds[variable.index()] = if self
                .objects(variable)
                .any(|object| self.is_kept(object) || strays.include(object))
            {
                Hold::Keep
            } else if self.objects(variable).all(|object| self.is_trivial(object)) {
                Hold::Trivial
            } else {
                unknown.set(
                    variable.index(),
                    self.objects(variable).any(|object| self.is_unknown(object)),
                );
                Hold::Free
            };
        }
        // What nothing is known about may be missed, if the frame lives long enough to tell.
        let is_main = self.method.name == b"main"
            && matches!(self.method.descriptor, b"([Ljava/lang/String;)V" | b"()V");
        if is_main {
            unknown
                .ones()
                .for_each(|variable| holds[variable] = Hold::Doubtful);
        } else {
            self.for_each_site(&unknown, |_, _, dead| {
                dead.iter()
                    .for_each(|variable| holds[variable.index()] = Hold::Doubtful)
            });
        }
        holds
    }

    /// In a large program nearly every parameter and field leads to some open file, many steps away.
    /// Whoever it came from holds such an object, so it counts as unknown, not as a resource, unless
    /// this method itself has a resource in it.
    fn is_kept(&self, id: ObjectId) -> bool {
        let graph = &self.heap.space.graph;
        let is_open = |id: ObjectId| {
            let object = &graph[id];
            let is_foreign = object.traits.contains(Traits::OPAQUE);
            (if is_foreign {
                object.traits
            } else {
                object.reach
            })
            .intersects(Traits::OPEN)
        };
        let has_open = |id| {
            graph
                .edges_from(id)
                .any(|edge| edge.link == Link::Holds && is_open(edge.to))
        };
        let reach = graph[id].reach;
        reach.intersects(Traits::KEPT - Traits::OPEN)
            || reach.intersects(Traits::OPEN)
                && graph
                    .origins(id)
                    .any(|origin| is_open(origin) || has_open(origin))
    }

    /// Whether code that slotwise has not seen made the object, or has it, or something in it.
    fn is_unknown(&self, id: ObjectId) -> bool {
        let object = &self.heap.space.graph[id];
        id == ValueId::NOTHING.into()
            || self.heap.step(id).is_some_and(|step| match step.action {
                Action::Call => self
                    .heap
                    .facts
                    .summary(step.symbol())
                    .manner
                    .contains(Manner::OVERRIDDEN),
                action => action == Action::Caught,
            })
            || object.reach.intersects(Traits::OPAQUE | Traits::SHARED)
            || object.maybe_held.include(Holders::OUTSIDE) && id != ObjectId::NULL
    }

    pub fn is_trivial(&self, id: ObjectId) -> bool {
        let graph = &self.heap.space.graph;
        match self.heap.step(id).map(|step| step.action) {
            Some(Action::Literal) => true,
            Some(Action::Merge) => graph
                .edges_from(id)
                .filter(|edge| edge.link == Link::Is)
                .all(|edge| self.is_trivial(edge.to)),
            Some(Action::NewArray) if graph[id].is_plain && !self.is_unknown(id) => graph
                .size(id)
                .is_some_and(|size| !size.grows && size.fixed <= TRIVIAL_BYTES),
            _ => id == ObjectId::NULL || id == ValueId::LITERAL.into(),
        }
    }

    pub fn fragile(&mut self) -> Vec<Fragile> {
        let mut noticed = FixedBitSet::with_capacity(self.flow.variables.count());
        noticed.extend(
            self.references()
                .filter(|&variable| self.reach(variable).intersects(Traits::NOTICED))
                .map(VarId::index),
        );
        let mut found = Vec::<Fragile>::new();
        self.for_each_site(&noticed, |frame, site, dead| {
            for &variable in dead.iter().filter(|_| site.hazard.is_reportable()) {
                let reach = frame.reach(variable);
                let is_over = |frame: &mut Self| {
                    reach & Traits::NOTICED == Traits::RESOURCE
                        && frame.is_closed(variable, site.at)
                };
                if !frame.heap.has_time()
                    || found.iter().any(|known| known.variable == variable)
                    || is_over(frame)
                {
                    continue;
                }
                frame.stand_at(site.at);
                frame.drop_weak_edges();
                frame.hold_live(&site, true);
                // One finding does for a variable and its aliases.
                found
                    .iter()
                    .for_each(|known| frame.hold_variable(known.variable, true));
                if frame
                    .objects(variable)
                    .any(|object| frame.alone_keeps(object))
                {
                    found.push(Fragile {
                        variable,
                        hazard: site.at,
                        kind: site.hazard.kind,
                        is_observed: reach.contains(Traits::OBSERVED),
                    });
                }
            }
        });
        found
    }

    fn drop_weak_edges(&mut self) {
        let graph = &mut self.heap.space.graph;
        for edge in graph.edges.iter_mut().filter(|edge| edge.accumulates()) {
            if graph.objects[edge.to.index()]
                .traits
                .contains(Traits::OBSERVED)
            {
                edge.standing = Standing::Absent;
            }
        }
    }

    fn alone_keeps(&self, object: ObjectId) -> bool {
        let graph = &self.heap.space.graph;
        graph
            .origins(object)
            .any(|origin| !graph.is_held(origin) && graph[origin].reach.intersects(Traits::NOTICED))
    }
}
