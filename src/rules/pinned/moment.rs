//! A method at one hazard: what each dead variable alone keeps alive there.

use super::doubt;
use crate::classfile::InsnId;
use crate::flow::VarId;
use crate::ir::{Operation, ValueId};
use crate::memory::{
    Edge, Except, Follow, HazardSite, Locals, ObjectId, Reach, Retained, Size, Snapshot, Traits,
    heads,
};

/// Something that one dead variable keeps alive.
#[derive(Clone, Copy)]
pub struct Claim {
    pub variable: VarId,
    pub retained: Retained,
    pub is_item: bool,
}

#[derive(Clone, Copy)]
pub struct Moment<'a> {
    pub locals: &'a Locals<'a>,
    pub site: &'a HazardSite,
    pub snapshot: Snapshot<'a>,
    /// The dead roots that may be there to keep something alive.
    pub keep_alives: &'a [VarId],
}

impl<'a> Moment<'a> {
    /// `edges` are those of the graph at `site`.
    pub fn new(
        locals: &'a Locals,
        site: &'a HazardSite,
        edges: &'a [Edge],
        keep_alives: &'a [VarId],
    ) -> Self {
        let snapshot = locals.memory.graph.snapshot_of(Some(edges));
        Self {
            locals,
            site,
            snapshot,
            keep_alives,
        }
    }

    pub fn reach(&self, variable: VarId) -> Reach<'a> {
        Reach::new(self.snapshot, Follow::Possible).with(self.locals.objects(variable))
    }

    /// What no finding's cure would free.
    pub fn held_anyway(&self, follow: Follow) -> Reach<'a> {
        let kept = (self.keep_alives.iter()).flat_map(|&it| self.locals.objects(it));
        (self.locals.held_anyway(self.snapshot, self.site, follow)).with(kept)
    }

    /// Asks `claim` about the objects that the variable can hold here.
    pub fn claim(
        &self,
        variable: VarId,
        claim: impl Fn(&[ObjectId]) -> Option<Claim>,
    ) -> Option<Claim> {
        let Self { locals, site, .. } = self;
        // The search for the definitions that reach the hazard is the dearer step.
        claim(&locals.objects(variable).collect::<Vec<_>>())?;
        let can_be_there = |Claim { retained, .. }: &Claim| {
            retained.at.is_none_or(|at| {
                locals.may_lead(at, site.at)
                    && self.can_come_round(at)
                    && !self.takes_a_failure(at, retained.size)
            })
        };
        let claim = claim(&locals.objects_at(variable, site.at))?;
        (can_be_there(&claim) && !locals.is_out_of_fuel()).then_some(claim)
    }

    /// Whether only an exception leads from `made` to the hazard. In a retry, what failed is nearly
    /// always the very call that makes the value. Elsewhere only a proved size is worth telling.
    fn takes_a_failure(&self, made: InsnId, size: Size) -> bool {
        let (locals, at) = (self.locals, self.site.at);
        let is_retried =
            (self.snapshot.graph.cx.body.control.loops_around(at)).any(|it| it.contains(made));
        (is_retried || !size.is_proved(locals.threshold()))
            && !locals.flow.leads_without_throwing(made, at)
    }

    /// False if only a further trip brings what is made at `made` to the hazard, and there is none.
    fn can_come_round(&self, made: InsnId) -> bool {
        let (at, estimator) = (self.site.at, self.locals.memory.estimator());
        let mut loops = estimator
            .cx()
            .body
            .control
            .loops_around(at)
            .filter(|it| it.contains(made))
            .peekable();
        made < at || loops.peek().is_none() || loops.any(|it| !estimator.runs_once(it))
    }

    /// Whether the variable walks a lazy list at the hazard, and so has left its head behind.
    pub fn walks(&self, variable: VarId) -> bool {
        let step = self
            .locals
            .memory
            .call_at(self.site)
            .filter(|it| it.summary.links.unfolds);
        step.is_some_and(|step| self.locals.objects(variable).any(|it| it == step.id.into()))
    }

    /// The head of the lazy list that the hazard's loop walks, if the variable is all that has it.
    pub fn lazy_head(&self, variable: VarId) -> Option<Claim> {
        let Self { locals, site, .. } = *self;
        let (graph, step) = (
            &locals.memory.graph,
            locals.memory.call_at(site).filter(|_| site.is_gradual)?,
        );
        let mut heads = heads(graph, step).map(ObjectId::from);
        let head = heads.find(|&head| locals.objects(variable).any(|it| it == head))?;
        let others = locals
            .live_at(site.at)
            .filter(|&it| !self.walks(it))
            .flat_map(|it| locals.objects(it));
        let held = Reach::new(self.snapshot, Follow::Known)
            .with(others)
            .with([ObjectId::GLOBAL]);
        let is_field = matches!(graph.operation(head), Some(Operation::Get(_)));
        let is_this = head == ValueId::nth(0).into() && !locals.flow.is_static;
        let retained = Retained {
            size: site.size,
            source: head,
            at: Some(site.at),
            is_gathered: true,
        };
        (!held.contains(head) && !is_field && !is_this).then_some(Claim {
            variable,
            retained,
            is_item: false,
        })
    }

    /// The most that any of `objects` retains.
    pub fn retained(&self, objects: &[ObjectId], except: Except) -> Retained {
        let mut estimator = self.locals.memory.estimator();
        estimator.snapshot = self.snapshot;
        let all = objects.iter().map(|&it| estimator.retained(it, except));
        let most = all.reduce(|one, other| one.join(other, self.locals.threshold()));
        let most = most.unwrap_or_default();
        match except {
            Except::Reached(_) => self.without_cuts(most),
            _ => most,
        }
    }

    /// Something else may hold the first few elements, and those may be all that there are.
    fn without_cuts(&self, mut retained: Retained) -> Retained {
        let graph = self.snapshot.graph;
        let cuts = graph
            .cuts
            .iter()
            .take_while(|_| !self.locals.is_out_of_fuel());
        let earlier = cuts.filter(|it| graph.cx.body.control.may_follow(it.at, self.site.at));
        let of_it = earlier.filter(|it| {
            let reach = Reach::new(self.snapshot, Follow::Possible).with([it.source]);
            reach.contains(retained.source)
        });
        if let Some(most) = of_it.map(|it| it.most).max() {
            retained.size = retained.size.without_pieces(most);
        }
        retained
    }

    /// A large value must have no other holder that is even possible.
    pub fn large(&self, variable: VarId, held: &Reach) -> Option<Claim> {
        let Self { locals, site, .. } = self;
        // A container that a loop fills is no hazard to what that loop sets anew.
        let control = self.snapshot.graph.cx.body.control;
        let around = (control.loops_around(site.at).next()).filter(|_| site.is_gradual);
        if site.is_guess
            || around.is_some_and(|it| {
                (locals.flow.variables[variable].stores()).any(|at| it.contains(at))
            })
        {
            return None;
        }
        self.claim(variable, |objects| {
            let (retained, is_item) = (self.retained(objects, Except::Reached(held)), false);
            let counts = retained.size.is_large(locals.threshold())
                && doubt::is_worth_telling(locals, retained, site);
            counts.then_some(Claim {
                variable,
                retained,
                is_item,
            })
        })
    }

    /// Whether an audit should list an object whose size is not known.
    pub fn may_be_large(&self, object: ObjectId) -> bool {
        let memory = self.locals.memory;
        // Across a guess, only what is known to vary in size is worth a look.
        let suspect = Traits::UNSIZED | Traits::FOREIGN.when(!self.site.is_guess);
        let is_measured = memory.graph[object].is_plain && !memory.sizes.own(object).is_nothing();
        self.locals.sensitivity.unknown_sizes
            && memory.traits.of(object).reach.intersects(suspect)
            && !is_measured
    }
}
