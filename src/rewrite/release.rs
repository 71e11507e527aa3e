//! Decides which dead references a rewrite lets go of, and why it leaves the other findings.
//!
//! A finding only says where to look. What allows a release is a proof that the value is private,
//! or a flag. A finding is released whole or not at all, as half of it would free nothing.

use std::cell::LazyCell;

use fixedbitset::FixedBitSet;
use thiserror::Error;

use super::check::Release;
use super::deaths::{Tenant, deaths};
use super::request::Request;
use super::skip::Skip;
use crate::classfile::{ClassFile, InsnId, Kind, Member, Op, Slot};
use crate::flow::{Aliases, BlockId, Edge, Flow, Interest, Roots, VarId, stack_depths};
use crate::memory::privacy::{Definitions, Doubt, Privacy};

/// What lets a dead reference go.
#[derive(Clone, Copy)]
pub enum Warrant<'w> {
    /// A proof that its value is private, from these classes.
    Privacy(Definitions<'w>),
    /// That it is a finding, unless its value is of interest.
    JitLifetimes(Interest<'w>),
    /// That it is dead, and a `--release` pattern fits. This holds for all references of the method.
    Pattern,
}

/// Why a finding is not released.
#[derive(Clone, Debug, Error)]
pub enum Obstacle {
    #[error("{0}")]
    NotPrivate(Doubt),
    #[error("the code sets it to null later, and so holds it on purpose until then")]
    NulledLater,
    #[error("it is of a type that is kept alive")]
    KeptType,
    #[error("the method is annotated to keep its variables alive")]
    Annotated,
    #[error("it is `this`, which other tools expect in its slot")]
    This,
    #[error("it dies on a jump to where its slot may hold a value that must be kept")]
    SharedSlot,
    #[error(transparent)]
    Skipped(Skip),
}

impl Obstacle {
    /// A name for programs that read the account.
    pub fn code(&self) -> &'static str {
        match self {
            Self::NotPrivate(_) => "not-private",
            Self::NulledLater => "nulled-later",
            Self::KeptType | Self::Annotated => "keep-alive",
            Self::This => "this",
            Self::SharedSlot => "shared-slot",
            Self::Skipped(skip) => skip.code(),
        }
    }
}

#[derive(Default)]
pub struct Decision {
    /// Sorted.
    pub releases: Vec<Release>,
    /// The variables that these let go of, sorted.
    pub released: Vec<VarId>,
    /// For each finding, what stands in its way.
    pub obstacles: Vec<Option<Obstacle>>,
}

pub struct Releaser<'r> {
    pub class: &'r ClassFile<'r>,
    pub method: &'r Member<'r>,
    pub flow: &'r Flow<'r>,
    /// The method as its author wrote it.
    pub original: &'r Flow<'r>,
    pub warrant: Warrant<'r>,
    pub keeps_this: bool,
}

/// A variable, and the instructions at which it must be no root.
type Demand = (VarId, InsnId);

impl Releaser<'_> {
    /// The values of `suppressed` findings are wanted where they are.
    pub fn decide(&self, findings: &[Request], suppressed: &[Request]) -> Decision {
        let Self {
            class,
            method,
            flow,
            ..
        } = *self;
        let placer = Placer {
            flow,
            roots: flow.roots(),
            depths: stack_depths(&flow.code, &flow.cfg),
        };
        let aliases = LazyCell::new(|| {
            let interest = match self.warrant {
                Warrant::JitLifetimes(interest) => interest,
                Warrant::Privacy(_) | Warrant::Pattern => Interest::Every,
            };
            Aliases::new(class, method, flow, interest)
        });
        let privacy = match self.warrant {
            Warrant::Privacy(others) => Some(Privacy::of(class, method, flow, others)),
            Warrant::JitLifetimes(_) | Warrant::Pattern => None,
        };
        let is_nulled_by_its_author = LazyCell::new(|| self.is_nulled_by_its_author());
        let wanted = || suppressed.iter().flat_map(|request| &request.releases);
        let is_suppressed = |variable| wanted().any(|it| it.0 == variable);
        let doubt = |variable| privacy.as_ref()?.doubt(variable);
        // A clear lets go of whatever is in its slot, which on some path may be another variable.
        let objection = |release: Release| {
            let evicted = placer.roots.before(release.before, |roots| {
                (roots.held_in(release.slot)).any(|it| is_suppressed(it) || doubt(it).is_some())
            });
            let matters = |at| {
                aliases
                    .before(at)
                    .is_some_and(|it| it.matters(release.slot))
            };
            let stores_constant = |store| aliases.before(store).is_some_and(|it| !it.top_matters());
            match self.warrant {
                Warrant::Pattern => None,
                _ if evicted == Some(true) => Some(Obstacle::SharedSlot),
                Warrant::JitLifetimes(_) => matters(release.before).then_some(Obstacle::KeptType),
                Warrant::Privacy(_) => (placer.is_stored_later(release, stores_constant)
                    && *is_nulled_by_its_author)
                    .then_some(Obstacle::NulledLater),
            }
        };

        let mut decision = Decision::default();
        for request in findings {
            let mut variables = request.releases.iter().map(|&(variable, _)| variable);
            let releases = placer.releases(request.releases.clone());
            let obstacle = (variables
                .clone()
                .any(|it| self.is_this(it))
                .then_some(Obstacle::This))
            .or_else(|| variables.find_map(doubt).map(Obstacle::NotPrivate))
            .or_else(|| releases.iter().find_map(|&(_, release)| objection(release)));
            if obstacle.is_none() {
                decision.add(releases);
            }
            decision.obstacles.push(obstacle);
        }
        if matches!(self.warrant, Warrant::Pattern) {
            decision.add(placer.releases(self.dead_roots(&placer.roots, &aliases)));
        }
        decision.releases.sort_unstable();
        decision.releases.dedup();
        decision.released.sort_unstable();
        decision.released.dedup();
        decision
    }

    /// Whether the original stores a constant over a value. If not, a null is an earlier round's.
    fn is_nulled_by_its_author(&self) -> bool {
        let mut is_nulled = false;
        let aliases = Aliases::new(self.class, self.method, self.original, Interest::Every);
        aliases.walk(|at, frame| {
            is_nulled |= matches!(self.original.code[at].op, Op::Store(Kind::Reference, slot)
                if frame.matters(slot) && !frame.top_matters());
        });
        is_nulled
    }

    fn is_this(&self, variable: VarId) -> bool {
        self.keeps_this && self.flow.variables[variable].slot == Slot(0)
    }

    /// Each reference that is dead during a call, an allocation or a lock, with the last such place before
    /// each store and each jump.
    fn dead_roots(&self, roots: &Roots, aliases: &Aliases) -> Vec<Demand> {
        let Flow {
            code, variables, ..
        } = self.flow;
        let (mut demands, mut latest) = (Vec::new(), vec![None; variables.count()]);
        let mut is_constant = FixedBitSet::with_capacity(variables.count());
        is_constant.insert_range(..);
        for (id, _) in variables.iter().filter(|(_, it)| it.is_parameter()) {
            is_constant.remove(id.index());
        }
        aliases.walk(|at, frame| {
            if let (Op::Store(..), Some(variable)) = (code[at].op, variables.of(at))
                && frame.top_matters()
            {
                is_constant.remove(variable.index());
            }
        });
        roots.walk_stretches(|stretch, frame| {
            let waits = |&at: &InsnId| code[at].may_wait();
            let Some(at) = stretch.start.until(stretch.end).rfind(waits) else {
                return;
            };
            let is_dead_root = |&it: &VarId| {
                frame.may_pin(it)
                    && !variables[it].is_live(at)
                    && !is_constant[it.index()]
                    && !self.is_this(it)
            };
            for variable in frame.held().filter(is_dead_root) {
                let last = latest[variable.index()].replace(at);
                if last.is_none_or(|last| !self.flow.stays_clear(variable, last..at)) {
                    demands.push((variable, at));
                }
            }
        });
        demands
    }
}

impl Decision {
    fn add(&mut self, releases: Vec<(VarId, Release)>) {
        for (variable, release) in releases {
            self.released.push(variable);
            self.releases.push(release);
        }
    }
}

/// What is needed to place a clear in a method.
struct Placer<'s> {
    flow: &'s Flow<'s>,
    roots: Roots<'s>,
    depths: Vec<Option<u16>>,
}

impl Placer<'_> {
    fn releases(&self, mut demands: Vec<Demand>) -> Vec<(VarId, Release)> {
        demands.sort_unstable();
        let of_variable = |same: &[Demand]| {
            let (variable, limits) = (same[0].0, same.iter().map(|&(_, at)| at));
            let slot = self.flow.variables[variable].slot;
            let tenant = DeadVariable {
                placer: self,
                variable,
                slot,
            };
            let places = deaths(self.flow, &self.depths, &tenant, limits);
            places
                .into_iter()
                .map(move |before| (variable, Release { before, slot }))
        };
        demands
            .chunk_by(|a, b| a.0 == b.0)
            .flat_map(of_variable)
            .collect()
    }

    /// Whether the next write to the released slot may be a store of a reference that `is_wanted`.
    fn is_stored_later(
        &self,
        Release { before, slot }: Release,
        is_wanted: impl Fn(InsnId) -> bool,
    ) -> bool {
        let Flow { code, cfg, .. } = self.flow;
        let mut met = FixedBitSet::with_capacity(cfg.graph.node_count());
        let mut pending = vec![(cfg.block_of(before), before)];
        while let Some((block, start)) = pending.pop() {
            let write = start
                .until(cfg[block].end)
                .find(|&id| writes(self.flow, id, slot));
            if write.is_some_and(|id| {
                matches!(code[id].op, Op::Store(Kind::Reference, _)) && is_wanted(id)
            }) {
                return true;
            }
            let is_taken = |&(_, edge): &(_, Edge)| edge.is_exceptional() || write.is_none();
            let next = cfg.successors(block).filter(is_taken);
            pending.extend(
                next.filter(|(to, _)| !met.put(to.index()))
                    .map(|(to, _)| (to, cfg[to].start)),
            );
        }
        false
    }
}

fn writes(flow: &Flow, id: InsnId, slot: Slot) -> bool {
    matches!(flow.code[id].op, Op::Store(kind, first) if first.span(kind).contains(&slot.index()))
}

struct DeadVariable<'d, 's> {
    placer: &'d Placer<'s>,
    variable: VarId,
    slot: Slot,
}

impl DeadVariable<'_, '_> {
    fn may_be_there(&self, at: InsnId) -> bool {
        self.placer
            .roots
            .before(at, |roots| roots.may_hold(self.variable))
            == Some(true)
    }
}

impl Tenant for DeadVariable<'_, '_> {
    fn is_touched_by(&self, id: InsnId) -> bool {
        let flow = self.placer.flow;
        flow.variables.live_in(self.slot, id).is_some() || writes(flow, id, self.slot)
    }

    fn may_outlast(&self, id: InsnId) -> bool {
        self.may_be_there(id.next())
    }

    fn may_enter(&self, block: BlockId) -> bool {
        self.may_be_there(self.placer.flow.cfg[block].start)
    }
}
