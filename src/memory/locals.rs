//! Lays a method's objects over its variables, to ask what is held at one hazard.

use std::cell::OnceCell;

use fixedbitset::FixedBitSet;

use super::domains::Traits;
use super::hazard::HazardSite;
use super::method::MethodMemory;
use super::points_to::{Certainty, Edge, Link, ObjectId, Place, Snapshot};
use super::reach::{Follow, Reach};
use crate::classfile::{InsnId, opcode};
use crate::flow::{Definition, Flow, Guards, VarId};
use crate::ir::{Operation, SlotValues, ValueId};

/// What to look for, beyond what lint reports.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sensitivity {
    /// Dead roots whose size is not known.
    pub unknown_sizes: bool,
    /// Takes a slot that holds a reference on any path for a root, as Android is reported to.
    pub any_path: bool,
}

pub struct Locals<'a> {
    pub memory: &'a MethodMemory<'a>,
    pub flow: &'a Flow<'a>,
    pub sensitivity: Sensitivity,
    /// In the order of the code.
    pub sites: Vec<HazardSite>,
    slots: &'a SlotValues,
    guards: OnceCell<Guards>,
}

impl<'a> Locals<'a> {
    pub(super) fn new(
        memory: &'a MethodMemory,
        flow: &'a Flow,
        slots: &'a SlotValues,
        sensitivity: Sensitivity,
    ) -> Self {
        let sites = memory
            .hazards
            .with_work(memory.estimator(), sensitivity.unknown_sizes);
        let guards = OnceCell::new();
        Self {
            memory,
            flow,
            sensitivity,
            sites,
            slots,
            guards,
        }
    }

    pub fn threshold(&self) -> f64 {
        self.memory.graph.cx.threshold()
    }

    /// From then on answers are incomplete, and nothing may rest on them.
    pub fn is_out_of_fuel(&self) -> bool {
        self.memory.graph.cx.fuel.is_spent()
    }

    /// The flow, for one search of the whole method.
    fn search(&self) -> &'a Flow<'a> {
        self.memory.graph.cx.fuel.burn(self.flow.code.insns.len());
        self.flow
    }

    /// None for a store that cannot run.
    pub fn defined(&self, variable: VarId, definition: Definition) -> Option<ObjectId> {
        let (slot, stored) = (self.flow.variables[variable].slot, &self.slots.stored);
        Some(ObjectId::from(match definition {
            Definition::Parameter => ValueId::nth(self.slots.parameters.binary_search(&slot).ok()?),
            Definition::Store(at) => stored[stored.binary_search_by_key(&at, |it| it.0).ok()?].1,
        }))
    }

    /// Everything that the variable is ever set to.
    pub fn objects(&self, variable: VarId) -> impl Iterator<Item = ObjectId> {
        let definitions = self.flow.variables[variable].definitions.iter();
        definitions.filter_map(move |&definition| self.defined(variable, definition))
    }

    /// What it can hold just before `at`.
    pub fn objects_at(&self, variable: VarId, at: InsnId) -> Vec<ObjectId> {
        let definitions = self.search().definitions_at(variable, at).into_iter();
        let possible =
            definitions.filter(|it| it.store().is_none_or(|store| self.may_lead(store, at)));
        (possible.filter_map(|it| self.defined(variable, it))).collect()
    }

    /// Whether the method's flags let the value that `source` makes or stores be there at `at`.
    pub fn may_lead(&self, source: InsnId, at: InsnId) -> bool {
        let guards = self.guards.get_or_init(|| Guards::new(self.flow));
        guards.may_lead(self.flow, source, at, self.memory.graph.cx.fuel)
    }

    /// Those of all that the variable may reach.
    pub fn traits(&self, variable: VarId) -> Traits {
        let reach = |object| self.memory.traits.of(object).reach;
        self.objects(variable).map(reach).collect()
    }

    /// Gives `visit` each hazard that can run, with those of `among` that are dead roots there, if any.
    pub fn for_each_site(&self, among: &[VarId], mut visit: impl FnMut(&HazardSite, &[VarId])) {
        if among.is_empty() || self.sites.is_empty() {
            return;
        }
        let (flow, mut sites, mut dead) = (self.flow, self.sites.iter().peekable(), Vec::new());
        flow.roots().walk(|at, roots| {
            while let Some(site) = sites.next_if(|site| site.at <= at) {
                let is_root =
                    |it| roots.may_pin(it) || self.sensitivity.any_path && roots.may_hold(it);
                dead.clear();
                let is_dead_root = |&&it: &&VarId| is_root(it) && !flow.variables[it].is_live(at);
                dead.extend(among.iter().filter(is_dead_root));
                if site.at == at && !dead.is_empty() {
                    visit(site, &dead);
                }
            }
        });
    }

    /// The edges of the points-to graph as they are just before `at`.
    pub fn edges_at(&self, at: InsnId) -> Vec<Edge> {
        let (graph, before) = (&self.memory.graph, self.search().may_precede(at));
        let certainty = |edge: &Edge| {
            let removals = || (graph.removals_after(edge)).filter(|it| before[it.at.index()]);
            let is_removed = || {
                let certain = removals().filter(|it| it.must_remove(edge));
                let barriers: Vec<_> = certain.map(|it| it.at).collect();
                !barriers.is_empty()
                    && !self.is_out_of_fuel()
                    && !self.is_read_back(edge.place)
                    && !self.search().leads(edge.at, at, &barriers)
            };
            match edge.at.filter(|stored| !before.contains(stored.index())) {
                // What the hazard itself stores is not there yet, but may be while it lasts.
                Some(stored) if stored == at => Certainty::Possible,
                Some(_) => Certainty::Absent,
                None if edge.at != Some(at) && is_removed() => Certainty::Absent,
                None if edge.is_guess || removals().next().is_some() => Certainty::Possible,
                None => Certainty::Known,
            }
        };
        let mut edges = self.memory.on_return().edges.to_vec();
        edges.iter_mut().for_each(|it| it.certainty = certainty(it));
        edges
    }

    /// Whether the method reads a static field that it also writes, and so may keep its old value.
    fn is_read_back(&self, place: Place) -> bool {
        let graph = &self.memory.graph;
        let Place::Field(field) = place else {
            return false;
        };
        let reads = |part| graph.operation(part) == Some(Operation::Get(field));
        (graph.edges_from(ObjectId::GLOBAL)).any(|it| it.link == Link::Has && reads(it.to))
    }

    /// What waits on the operand stack at `site`, or is in use by its instruction.
    pub fn operands_at(&self, site: &HazardSite) -> impl Iterator<Item = ValueId> {
        let later = &self.slots.beneath[self.slots.beneath.partition_point(|it| it.0 < site.at)..];
        let beneath = later.iter().take_while(|it| it.0 == site.at).map(|it| it.1);
        beneath.chain(self.memory.in_use_at(site))
    }

    pub fn live_at(&self, at: InsnId) -> impl Iterator<Item = VarId> {
        let variables = &self.search().variables;
        (variables.references()).filter(move |&it| variables[it].is_live(at))
    }

    /// What stays alive at `site` whatever becomes of the dead variables.
    pub fn held_anyway<'s>(
        &self,
        snapshot: Snapshot<'s>,
        site: &HazardSite,
        follow: Follow,
    ) -> Reach<'s> {
        let outside = self.memory.held_from_outside(follow);
        let live = self.live_at(site.at).flat_map(|it| self.objects(it));
        let values = outside.chain(self.operands_at(site));
        Reach::new(snapshot, follow).with(values).with(live)
    }

    /// Whether every resource that the variable reaches has been closed, on every path to `at`.
    pub fn is_closed(&self, variable: VarId, at: InsnId) -> bool {
        let (graph, snapshot) = (&self.memory.graph, self.memory.on_return());
        let reach = Reach::new(snapshot, Follow::Possible).with(self.objects(variable));
        let is_open =
            |&it: &ObjectId| reach.contains(it) && graph[it].traits.intersects(Traits::OPEN);
        let open = graph.ids().filter(is_open);
        let mut resources: Vec<_> = open.map(|it| (it, Vec::new())).collect();
        for &(closed, close) in graph.closings.iter().take_while(|_| !self.is_out_of_fuel()) {
            let closed = Reach::new(snapshot, Follow::Known).with([closed]);
            // `if (resource != null) resource.close()` leaves nothing open on either path.
            let guard = Some(InsnId(close.0.saturating_sub(2)));
            let guard = guard.filter(|&it| self.flow.code[it].opcode == opcode::IFNULL);
            for (_, closes) in resources.iter_mut().filter(|it| closed.contains(it.0)) {
                closes.extend(guard.into_iter().chain([close]));
            }
        }
        let stays_open = |(resource, closes): &(ObjectId, Vec<_>)| {
            self.is_out_of_fuel() || self.search().leads(graph[*resource].at, at, closes)
        };
        !resources.is_empty() && !resources.iter().any(stays_open)
    }

    /// The variables that may be there to keep something alive. What is closed at every hazard is not.
    pub fn keep_alives(&self) -> FixedBitSet {
        let mut kept = FixedBitSet::with_capacity(self.flow.variables.count());
        let mut closable = Vec::new();
        for variable in self.flow.variables.references() {
            let reasons = self.traits(variable) & Traits::KEPT;
            let is_closable =
                Traits::OPEN.contains(reasons) && !self.memory.graph.closings.is_empty();
            closable.extend((is_closable && !reasons.is_empty()).then_some(variable));
            kept.set(variable.index(), !is_closable && !reasons.is_empty());
        }
        self.for_each_site(&closable, |site, dead| {
            for &variable in dead {
                if !kept.contains(variable.index()) && !self.is_closed(variable, site.at) {
                    kept.insert(variable.index());
                }
            }
        });
        kept
    }
}
