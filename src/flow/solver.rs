//! The dataflow solver. It knows graphs and worklists, and nothing of any analysis.
//!
//! An exception leaves with the state from before the instruction that throws it.

use fixedbitset::FixedBitSet;

use super::{BlockId, Cfg, Edge};
use crate::classfile::{Code, InsnId};

/// An analysis that follows execution, along the exception edges that can really be taken.
pub trait Forward {
    type State: Clone;

    /// Merges `from` into `into`, and tells whether that changed it.
    fn join(&self, into: &mut Self::State, from: &Self::State) -> bool;

    /// Runs one instruction, and tells whether it may have changed what a handler would see.
    fn apply(&self, state: &mut Self::State, id: InsnId) -> bool;

    /// Runs whatever is to be inserted before an instruction, and answers as `apply` does.
    fn prepare(&self, _state: &mut Self::State, _id: InsnId) -> bool {
        false
    }

    /// What a handler starts with, if that is not `state` itself.
    fn caught(&self, _state: &Self::State) -> Option<Self::State> {
        None
    }

    /// Whether to go to every handler from every instruction, as the verifier does.
    fn unwinds_everywhere(&self) -> bool {
        false
    }
}

/// Visits blocks until none is pending, sweeping in one direction so that most are seen once.
/// `visit` gets a block, and a way to make another pending.
pub(super) fn sweep(
    cfg: &Cfg,
    backward: bool,
    mut visit: impl FnMut(BlockId, &mut dyn FnMut(BlockId)),
) {
    let count = cfg.graph.node_count();
    let order = |index: usize| if backward { count - 1 - index } else { index };
    let mut pending = FixedBitSet::with_capacity(count);
    pending.insert_range(..);
    while let Some(first) = pending.minimum() {
        for position in first..count {
            if pending.contains(position) {
                pending.remove(position);
                visit(BlockId::new(order(position)), &mut |block| {
                    pending.insert(order(block.index()))
                });
            }
        }
    }
}

/// The state at the start of each block that can be reached.
pub struct Solution<'f, A: Forward> {
    pub analysis: A,
    cfg: &'f Cfg,
    entries: Vec<Option<A::State>>,
}

pub fn solve<'f, A: Forward>(
    code: &Code,
    cfg: &'f Cfg,
    analysis: A,
    on_entry: A::State,
) -> Solution<'f, A> {
    let mut entries = vec![None; cfg.graph.node_count()];
    let mut state = on_entry.clone();
    entries[0] = Some(on_entry);
    let everywhere = analysis.unwinds_everywhere();
    sweep(cfg, false, |block, revisit| {
        let Some(entry) = &entries[block.index()] else {
            return;
        };
        state.clone_from(entry);
        let mut flow = |state: &A::State, follows: &dyn Fn(Edge) -> bool| {
            for (to, _) in cfg.successors(block).filter(|&(_, edge)| follows(edge)) {
                match &mut entries[to.index()] {
                    Some(entry) => {
                        if analysis.join(entry, state) {
                            revisit(to);
                        }
                    }
                    unseen => {
                        *unseen = Some(state.clone());
                        revisit(to);
                    }
                }
            }
        };
        let unwinds = |edge| edge == Edge::Unwind || everywhere && edge == Edge::Shadowed;
        if cfg.is_dispatcher(block) {
            return flow(&state, &unwinds);
        }
        let protected =
            !code.handlers.is_empty() && cfg.successors(block).any(|(_, edge)| unwinds(edge));
        let mut news_for_handlers = true;
        for id in cfg[block].insns() {
            news_for_handlers |= analysis.prepare(&mut state, id);
            if protected && news_for_handlers && (everywhere || code[id].can_throw()) {
                flow(analysis.caught(&state).as_ref().unwrap_or(&state), &unwinds);
                news_for_handlers = false;
            }
            news_for_handlers |= analysis.apply(&mut state, id);
        }
        flow(&state, &|edge| !edge.is_exceptional());
    });
    Solution {
        analysis,
        cfg,
        entries,
    }
}

impl<A: Forward> Solution<'_, A> {
    pub fn on_entry(&self, block: BlockId) -> Option<&A::State> {
        self.entries[block.index()].as_ref()
    }

    /// The state before one instruction; none if it cannot be reached.
    pub fn before(&self, id: InsnId) -> Option<A::State> {
        let block = self.cfg.block_of(id);
        let mut state = self.on_entry(block)?.clone();
        for earlier in self.cfg[block].insns().take_while(|&earlier| earlier < id) {
            self.analysis.prepare(&mut state, earlier);
            self.analysis.apply(&mut state, earlier);
        }
        self.analysis.prepare(&mut state, id);
        Some(state)
    }

    /// Visits each reachable instruction in the order of the code, with the state before it. A
    /// change to the state lasts to the end of the block.
    pub fn walk(&self, mut visit: impl FnMut(InsnId, &mut A::State)) {
        let Some(mut state) = self.entries[0].clone() else {
            return;
        };
        for block in self.cfg.blocks() {
            let Some(entry) = self.on_entry(block) else {
                continue;
            };
            state.clone_from(entry);
            for id in self.cfg[block].insns() {
                self.analysis.prepare(&mut state, id);
                visit(id, &mut state);
                self.analysis.apply(&mut state, id);
            }
        }
    }
}
