//! Cuts the life of each slot into pieces, and finds those that belong to one variable.

use std::ops::Range;

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use super::liveness::MaybeLiveSlots;
use super::{Bits, Cfg, Edge, VarId};
use crate::classfile::{Code, InsnId, Member, Op, Slot};

/// A run of consecutive instructions over which a slot stays live, and so holds one variable.
#[derive(Clone)]
pub struct Piece {
    pub slot: Slot,
    pub range: Range<InsnId>,
    pub variable: VarId,
}

/// All pieces, by slot and then in the order of the code.
pub struct Pieces {
    pub all: Vec<Piece>,
    slot_starts: Vec<u32>,
    /// The slots that get a value in more than one place. The method's entry is such a place.
    reused: Bits,
}

impl Pieces {
    /// Walks the code backwards, opening a piece at a last use and closing it at a store or after
    /// an instruction that does not fall through.
    pub fn cut(
        code: &Code,
        cfg: &Cfg,
        live: &MaybeLiveSlots,
        method: &Member,
        slots: usize,
    ) -> Self {
        let mut all = Vec::with_capacity(2 * slots + 8);
        let mut close = |slot: usize, start: InsnId, end: Option<InsnId>| {
            all.push(Piece {
                slot: Slot(slot as u16),
                range: start..end.unwrap_or(start),
                variable: VarId::new(0),
            });
        };
        let (mut defined, mut reused) = (Bits::with_capacity(slots), Bits::with_capacity(slots));
        let mut define = |slot: usize| {
            reused.set(slot, defined.contains(slot));
            defined.insert(slot);
        };
        let mut open_until: Vec<Option<InsnId>> = vec![None; slots];
        let (mut on_exit, mut in_handlers) =
            (Bits::with_capacity(slots), Bits::with_capacity(slots));
        for id in cfg.blocks().rev() {
            let block = cfg[id];
            if block.end < code.end() && !code[block.last()].falls_through() {
                for slot in live.on_entry(cfg.block_of(block.end)).ones() {
                    close(slot, block.end, open_until[slot].take());
                }
            }
            live.on_exit(cfg, id, &mut on_exit, &mut in_handlers);
            for slot in on_exit.ones() {
                open_until[slot].get_or_insert(block.end);
            }
            for id in block.insns().rev() {
                match code[id].op {
                    Op::Load(_, slot) | Op::Ret(slot) => {
                        open_until[slot.index()].get_or_insert(id.next());
                    }
                    Op::Store(_, slot) => {
                        define(slot.index());
                        close(slot.index(), id.next(), open_until[slot.index()].take());
                        open_until[slot.index()] =
                            in_handlers.contains(slot.index()).then_some(id.next());
                    }
                    _ => {}
                }
                if id == block.last() {
                    for slot in in_handlers.ones() {
                        open_until[slot].get_or_insert(block.end);
                    }
                }
            }
        }
        for (slot, _) in method.parameters() {
            open_until[slot.index()].get_or_insert(InsnId(0));
        }
        for (slot, end) in open_until
            .into_iter()
            .enumerate()
            .filter(|(_, end)| end.is_some())
        {
            define(slot);
            close(slot, InsnId(0), end);
        }
        let (all, slot_starts) = by_slot(&all, slots);
        Self {
            all,
            slot_starts,
            reused,
        }
    }

    /// Joins the pieces at the two ends of each jump and exception edge.
    pub fn join(&self, cfg: &Cfg, live: &MaybeLiveSlots) -> UnionFind<u32> {
        let mut joined = UnionFind::new(self.all.len());
        let mut doubtful = self.reused.clone();
        if cfg.is_connected() {
            // Every use is then reached by a definition, so a slot with only one has one variable.
            for (index, pair) in (0..).zip(self.all.windows(2)) {
                if pair[0].slot == pair[1].slot && !doubtful.contains(pair[0].slot.index()) {
                    joined.union(index, index + 1);
                }
            }
        } else {
            doubtful.set_range(0..self.slot_starts.len() - 1, true);
        }
        let mut crossing = doubtful.clone();
        // A dispatcher has no code, so a piece of one of its handlers stands for it.
        let mut stand_ins = FxHashMap::default();
        for from in cfg.dispatchers().chain(cfg.blocks()) {
            for (to, edge) in cfg.successors(from).filter(|&(_, edge)| edge != Edge::Next) {
                crossing.clone_from(live.on_entry(to));
                crossing.combine(&doubtful, |live, doubtful| live & doubtful);
                for slot in crossing.ones().map(|slot| Slot(slot as u16)) {
                    let target = if cfg.is_dispatcher(to) {
                        stand_ins.get(&(to, slot)).copied()
                    } else {
                        self.covering(slot, cfg[to].start)
                    };
                    let Some(target) = target else { continue };
                    let sources = if cfg.is_dispatcher(from) {
                        let stand_in = *stand_ins.entry((from, slot)).or_insert(target);
                        Some((stand_in, stand_in))
                    } else {
                        let last = self.covering(slot, cfg[from].last());
                        if edge.is_exceptional() {
                            self.covering(slot, cfg[from].start).zip(last)
                        } else {
                            last.zip(last)
                        }
                    };
                    for piece in sources.into_iter().flat_map(|(first, last)| first..=last) {
                        joined.union(piece as u32, target as u32);
                    }
                }
            }
        }
        joined
    }

    /// The last piece of `slot` that starts at or before `id`.
    #[inline]
    pub fn starting_by(&self, slot: Slot, id: InsnId) -> Option<usize> {
        let (start, end) = (
            self.slot_starts[slot.index()] as usize,
            self.slot_starts[slot.index() + 1] as usize,
        );
        let count = self.all[start..end].partition_point(|piece| piece.range.start <= id);
        Some(start + count.checked_sub(1)?)
    }

    #[inline]
    pub fn covering(&self, slot: Slot, id: InsnId) -> Option<usize> {
        self.starting_by(slot, id)
            .filter(|&piece| id < self.all[piece].range.end)
    }
}

/// Sorts pieces that were cut from the end of the code backwards, and tells where each slot's start.
fn by_slot(cut: &[Piece], slots: usize) -> (Vec<Piece>, Vec<u32>) {
    let mut starts = vec![0; slots + 1];
    cut.iter().for_each(|piece| starts[piece.slot.index()] += 1);
    let mut end = 0;
    for start in &mut starts {
        end += *start;
        *start = end;
    }
    let mut sorted = cut.to_vec();
    for piece in cut {
        starts[piece.slot.index()] -= 1;
        sorted[starts[piece.slot.index()] as usize] = piece.clone();
    }
    (sorted, starts)
}
