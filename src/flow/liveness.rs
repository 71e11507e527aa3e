//! Which slots may still be read.
//!
//! A two-slot value counts by its first slot. `iinc` alone keeps nothing alive. Every instruction
//! of a protected range flows to every handler that covers it, since the verifier sees it so, and
//! for the same reason unreachable code is analysed like any other.

use super::accesses::{Accesses, Touch};
use super::solver::sweep;
use super::{Bits, BlockId, Cfg};

pub(super) struct MaybeLiveSlots {
    on_entry: Vec<Bits>,
}

impl MaybeLiveSlots {
    pub fn new(accesses: &Accesses, cfg: &Cfg, slots: usize) -> Self {
        let (mut live, mut in_handlers) = (Bits::with_capacity(slots), Bits::with_capacity(slots));
        let mut this = Self {
            on_entry: vec![live.clone(); cfg.graph.node_count()],
        };
        sweep(cfg, true, |block, pending| {
            this.on_exit(cfg, block, &mut live, &mut in_handlers);
            for access in accesses.all[accesses.within(cfg[block].range())]
                .iter()
                .rev()
            {
                if access.touch != Touch::Increment {
                    live.set(access.slot.index(), access.touch == Touch::Read);
                }
            }
            live.unite(&in_handlers);
            if live != this.on_entry[block.index()] {
                std::mem::swap(&mut live, &mut this.on_entry[block.index()]);
                cfg.predecessors(block)
                    .for_each(|(from, _)| pending.add(from));
            }
        });
        this
    }

    pub fn on_entry(&self, block: BlockId) -> &Bits {
        &self.on_entry[block.index()]
    }

    /// Fills in what is live when `block` ends normally, and what its handlers read.
    pub fn on_exit(&self, cfg: &Cfg, block: BlockId, live: &mut Bits, in_handlers: &mut Bits) {
        live.clear();
        in_handlers.clear();
        for (to, edge) in cfg.successors(block) {
            let set = if edge.is_exceptional() {
                &mut *in_handlers
            } else {
                &mut *live
            };
            set.unite(self.on_entry(to));
        }
    }
}
