//! What some roots keep alive in one snapshot of the points-to graph.

use smallvec::SmallVec;

use super::points_to::{Certainty, Edge, Link, ObjectId, Snapshot};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Follow {
    /// Every edge that may keep the bulk of its end alive.
    Possible,
    /// Only stores that were seen.
    Known,
}

/// How many are kept, of the instances that a loop may have made of one object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Instances {
    None,
    One,
    All,
}

#[derive(Clone)]
pub struct Reach<'a> {
    snapshot: Snapshot<'a>,
    follow: Follow,
    kept: Vec<Instances>,
}

impl<'a> Reach<'a> {
    pub fn new(snapshot: Snapshot<'a>, follow: Follow) -> Self {
        let count = snapshot.graph.objects.len();
        snapshot.graph.cx.fuel.burn(count);
        let kept = vec![Instances::None; count];
        Self {
            snapshot,
            follow,
            kept,
        }
    }

    pub fn with<Id: Into<ObjectId>>(mut self, roots: impl IntoIterator<Item = Id>) -> Self {
        roots.into_iter().for_each(|root| self.add(root.into()));
        self
    }

    fn add(&mut self, root: ObjectId) {
        let mut pending = SmallVec::<_, 16>::from([(root, Instances::One)]);
        while let Some((object, instances)) = pending.pop() {
            self.snapshot.graph.cx.fuel.burn(1);
            if self.kept[object.index()] >= instances {
                continue;
            }
            self.kept[object.index()] = instances;
            for edge in self.snapshot.edges_from(object) {
                // One element keeps little alive, but not once a loop has gathered them all.
                let is_gathered = instances == Instances::All
                    && matches!(edge.link, Link::ElementOf | Link::TakenFrom);
                let counts = match self.follow {
                    Follow::Known => !edge.is_guess && !edge.link.leads_to_whole(),
                    Follow::Possible => edge.retains || is_gathered,
                };
                let gathers = edge.place.accumulates()
                    || edge.link == Link::Has && self.is_taken_repeatedly(edge)
                    || object == ObjectId::GLOBAL;
                if counts && edge.certainty != Certainty::Absent {
                    pending.push((edge.to, if gathers { Instances::All } else { instances }));
                }
            }
        }
    }

    /// Whether a loop takes one such part after another from the same whole.
    fn is_taken_repeatedly(&self, has: &Edge) -> bool {
        let graph = self.snapshot.graph;
        let loops = |at| graph.cx.body.control.loops_since(graph[has.from].at, at);
        graph[has.to]
            .at
            .is_some_and(|at| loops(at).next().is_some())
    }

    pub fn instances(&self, object: ObjectId) -> Instances {
        self.kept[object.index()]
    }

    pub fn contains(&self, object: impl Into<ObjectId>) -> bool {
        self.instances(object.into()) != Instances::None
    }
}
