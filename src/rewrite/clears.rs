//! Decides where to store null into a slot: to release a finding, and wherever the new layout
//! would keep a dead reference a root that the old one had let go.
//!
//! A clear goes where the value dies: after its last use, or at the start of a block that is
//! entered on an edge where it dies. The slot is needed by nothing there, so no frame changes and
//! no edge is split. A null makes its slot a reference, which can make a root of another path's
//! leftover, so the search repeats until it finds nothing.
//!
//! A finding's slot may hold a kept value on another path, as after a `try` whose exception has the
//! same slot. The finding is then cleared on its own path, before the two meet.

use rustc_hash::FxHashSet;

use super::allocate::Layout;
use super::lingering::{MaybeLingering, Observer};
use super::occupancy::Occupancy;
use super::placements::Placements;
use super::plan::Plan;
use super::subject::Subject;
use crate::classfile::{InsnId, Kind, Op, Slot};
use crate::flow::{Bits, BlockId, Extent, Flow, Solution, VarId};

/// New slots to clear, each before an original instruction, in the order of the code.
#[derive(Default)]
pub struct Clears(Vec<(InsnId, Slot)>);

impl Clears {
    pub fn find(subject: &Subject, plan: &Plan, layout: &Layout, placements: &Placements) -> Self {
        let mut clears = Self::default();
        if !may_need_any(subject, placements) {
            return clears;
        }
        let occupy = |extents: &mut dyn Iterator<Item = (VarId, &Extent)>| {
            let slots = placements.all.last().map_or(0, |last| last.new.index() + 2);
            let mut occupancy = Occupancy::new(slots, subject.flow.code.end());
            for (id, extent) in extents {
                if let Some(slot) = layout.slot(id) {
                    occupancy.set(slot.span(subject.variable(id).kind), extent, true);
                }
            }
            occupancy
        };
        if !plan.kept.is_empty() {
            let live = occupy(&mut subject.flow.variables.iter().map(|(id, it)| (id, &it.live)));
            let kept = occupy(&mut plan.kept.iter().map(|(id, extent)| (*id, extent)));
            clears.settle(subject, placements, &live, Some(&kept));
        }
        let needed = occupy(&mut plan.owners().map(|owner| (owner, plan.extent(owner))));
        clears.settle(subject, placements, &needed, None);
        clears
    }

    /// Given where values are `kept`, it only releases findings, and may pass such places to do so.
    fn settle(
        &mut self,
        subject: &Subject,
        placements: &Placements,
        needed: &Occupancy,
        kept: Option<&Occupancy>,
    ) {
        loop {
            let search = Search {
                subject,
                placements,
                needed,
                lingering: MaybeLingering::solve(subject, placements, self, Observer::Collector),
                clears: self,
                only_releases: kept.is_some(),
            };
            let (mut found, before) = (search.run(), self.0.len());
            found.retain(|&(at, slot)| kept.is_none_or(|kept| !kept.is_taken(slot.index(), at)));
            self.0.extend(found);
            self.0.sort_unstable();
            self.0.dedup();
            if self.0.len() == before {
                return;
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The end of the stretch from `id` on in which nothing is written but at its two ends.
    #[inline]
    pub fn stretch_end(&self, flow: &Flow, id: InsnId) -> InsnId {
        let next = self.0.get(self.0.partition_point(|&(at, _)| at <= id));
        flow.after_next_write(id)
            .min(next.map_or(flow.code.end(), |&(at, _)| at))
    }

    #[inline]
    pub fn before(&self, id: InsnId) -> impl Iterator<Item = Slot> {
        let first = self.0.partition_point(|&(at, _)| at < id);
        self.0[first..]
            .iter()
            .take_while(move |&&(at, _)| at == id)
            .map(|&(_, slot)| slot)
    }
}

/// Reserved slots see the same stores as before, so only a finding can call for a clear there.
fn may_need_any(subject: &Subject, placements: &Placements) -> bool {
    !subject.lifetimes.releases.is_empty()
        || placements.all.iter().any(|placement| {
            placement.kind == Kind::Reference && placement.new.0 >= subject.reserved
        })
}

struct Search<'s> {
    subject: &'s Subject<'s>,
    placements: &'s Placements,
    needed: &'s Occupancy,
    lingering: Solution<'s, MaybeLingering<'s>>,
    clears: &'s Clears,
    only_releases: bool,
}

impl Search<'_> {
    fn run(self) -> Vec<(InsnId, Slot)> {
        let flow = self.subject.flow;
        let mut found = Vec::new();
        // A block with a placement, once the way back from its start has been followed.
        let mut traced = FxHashSet::default();
        let mut pending = self.offences();
        while let Some((limit, placement)) = pending.pop() {
            let slot = self.placements.all[placement].new;
            let block = flow.cfg.block_of(limit);
            let start = self.free_since(limit, slot);
            if start != flow.cfg[block].start {
                if self.may_have_left(InsnId(start.0 - 1), placement) {
                    found.push((self.shallowest(start, limit), slot));
                }
            } else if self.arrives(block, placement) && traced.insert((block, placement)) {
                if self.dies_on_entry(block, slot) {
                    found.push((start, slot));
                } else {
                    pending.extend(
                        flow.cfg
                            .predecessors(block)
                            .map(|(from, _)| (flow.cfg[from].last(), placement)),
                    );
                }
            }
        }
        found
    }

    /// Where a placement's value must not be a root, but may be: the first place in each stretch
    /// of a block between two writes to its slot.
    fn offences(&self) -> Vec<(InsnId, usize)> {
        let Subject {
            flow,
            pool,
            lifetimes,
            ..
        } = self.subject;
        let analysis = &self.lingering.analysis;
        let mut releases = lifetimes.releases.iter().peekable();
        let mut offences = Vec::new();
        let mut offenders = Vec::new();
        let mut look = |at: InsnId, bits: &mut Bits| {
            while let Some(release) = releases.next_if(|release| release.before <= at) {
                let placement = self
                    .placements
                    .of(release.variable)
                    .filter(|_| release.before == at);
                offenders.extend(placement.filter(|&placement| analysis.may_pin(bits, placement)));
            }
            if !self.only_releases && flow.may_collect(at, pool) {
                offenders.extend(analysis.newly_pinned(bits));
            }
            for placement in offenders.drain(..) {
                if !self
                    .needed
                    .is_taken(self.placements.all[placement].new.index(), at)
                {
                    analysis.forget(bits, placement);
                    offences.push((at, placement));
                }
            }
        };
        self.lingering.walk_stretches(|stretch, bits| {
            if !lifetimes.releases.is_empty() || analysis.newly_pinned(bits).next().is_some() {
                stretch
                    .start
                    .until(stretch.end)
                    .for_each(|at| look(at, bits));
            }
        });
        offences
    }

    /// The earliest instruction of its block from which nothing needs or writes `slot` up to `limit`.
    fn free_since(&self, limit: InsnId, slot: Slot) -> InsnId {
        let cfg = &self.subject.flow.cfg;
        let mut start = limit;
        while let Some(free) = cfg.previous(start).filter(|&id| !self.touches(id, slot)) {
            start = free;
        }
        start
    }

    fn touches(&self, id: InsnId, slot: Slot) -> bool {
        let is_store = matches!(self.subject.flow.code[id].op, Op::Store(..));
        let written = self
            .accessed(id)
            .filter(|_| is_store)
            .map(|placement| self.placements.all[placement]);
        self.needed.is_taken(slot.index(), id)
            || written
                .is_some_and(|placement| placement.new.span(placement.kind).contains(&slot.index()))
            || self.clears.before(id).any(|cleared| cleared == slot)
    }

    fn accessed(&self, id: InsnId) -> Option<usize> {
        self.placements.of(self.subject.flow.variables.of(id)?)
    }

    /// Whether the last instruction to touch the slot may have left this placement's value there.
    fn may_have_left(&self, id: InsnId, placement: usize) -> bool {
        let slot = self.placements.all[placement].new;
        match self.accessed(id) {
            Some(other) if self.placements.all[other].new == slot => {
                other == placement && !self.subject.stores_literal(id)
            }
            _ => self.needed.is_taken(slot.index(), id),
        }
    }

    fn arrives(&self, block: BlockId, placement: usize) -> bool {
        let cleared = self
            .clears
            .before(self.subject.flow.cfg[block].start)
            .any(|slot| slot == self.placements.all[placement].new);
        !cleared
            && self
                .lingering
                .on_entry(block)
                .is_some_and(|bits| self.lingering.analysis.may_hold(bits, placement))
    }

    /// Whether some way into `block` leaves no room for a clear before it.
    fn dies_on_entry(&self, block: BlockId, slot: Slot) -> bool {
        let cfg = &self.subject.flow.cfg;
        block.index() == 0
            || cfg
                .predecessors(block)
                .any(|(from, edge)| edge.is_exceptional() || self.touches(cfg[from].last(), slot))
    }

    /// Where the clear's operand costs the least stack.
    fn shallowest(&self, start: InsnId, limit: InsnId) -> InsnId {
        (start.0..=limit.0)
            .map(InsnId)
            .min_by_key(|id| self.subject.depths[id.index()])
            .unwrap_or(limit)
    }
}
