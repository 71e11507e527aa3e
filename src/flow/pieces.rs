//! Cuts the life of each slot into pieces, and finds those that belong to one variable.

use std::ops::Range;

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use super::accesses::{Access, Accesses, Touch};
use super::liveness::MaybeLiveSlots;
use super::{Bits, Cfg, Edge, VarId};
use crate::buckets::bucket_ends;
use crate::classfile::{Code, InsnId, Member, Slot};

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
    /// By access: the piece that it reads or starts.
    pub of_access: Vec<Option<u32>>,
}

impl Pieces {
    /// Walks the code backwards, opening a piece at a last use and closing it at a store or after
    /// an instruction that does not fall through.
    pub fn cut(
        code: &Code,
        cfg: &Cfg,
        accesses: &Accesses,
        live: &MaybeLiveSlots,
        method: &Member,
        slots: usize,
    ) -> Self {
        let mut cutter = Cutter {
            cut: Vec::with_capacity(2 * slots + 8),
            open: vec![None; slots],
            defined: Bits::with_capacity(slots),
            reused: Bits::with_capacity(slots),
        };
        let mut of_access = vec![None; accesses.all.len()];
        let (mut on_exit, mut in_handlers) =
            (Bits::with_capacity(slots), Bits::with_capacity(slots));
        for id in cfg.blocks().rev() {
            let block = cfg[id];
            if block.end < code.end() && !code[block.last()].falls_through() {
                for slot in live.on_entry(cfg.block_of(block.end)).ones() {
                    cutter.close(slot, block.end);
                }
            }
            live.on_exit(cfg, id, &mut on_exit, &mut in_handlers);
            on_exit.unite(&in_handlers);
            for slot in on_exit.ones() {
                cutter.open(slot, block.end);
            }
            for index in accesses.within(block.range()).rev() {
                let Access {
                    id, touch, slot, ..
                } = accesses.all[index];
                of_access[index] = match touch {
                    Touch::Read => Some(cutter.open(slot.index(), id.next())),
                    Touch::Increment => cutter.open[slot.index()],
                    Touch::Store => {
                        let piece = cutter.define(slot.index(), id.next());
                        if in_handlers.contains(slot.index()) {
                            cutter.open(slot.index(), id.next());
                        }
                        Some(piece)
                    }
                };
            }
        }
        for (slot, _) in method.parameters() {
            cutter.open(slot.index(), InsnId(0));
        }
        for slot in 0..slots {
            if cutter.open[slot].is_some() {
                cutter.define(slot, InsnId(0));
            }
        }
        cutter.finish(of_access)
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

    #[inline]
    pub fn covering(&self, slot: Slot, id: InsnId) -> Option<usize> {
        let start = self.slot_starts[slot.index()] as usize;
        let pieces = &self.all[start..self.slot_starts[slot.index() + 1] as usize];
        let last = pieces
            .partition_point(|piece| piece.range.start <= id)
            .checked_sub(1)?;
        (id < pieces[last].range.end).then_some(start + last)
    }
}

/// The pieces while they are cut, from the end of the code backwards.
struct Cutter {
    cut: Vec<Piece>,
    /// By slot: the piece whose start is yet to be met.
    open: Vec<Option<u32>>,
    defined: Bits,
    reused: Bits,
}

impl Cutter {
    /// The slot's open piece; if it has none, a new one that lasts until `end`.
    #[inline]
    fn open(&mut self, slot: usize, end: InsnId) -> u32 {
        *self.open[slot].get_or_insert_with(|| {
            self.cut.push(Piece {
                slot: Slot(slot as u16),
                range: end..end,
                variable: VarId::new(0),
            });
            self.cut.len() as u32 - 1
        })
    }

    #[inline]
    fn close(&mut self, slot: usize, start: InsnId) -> u32 {
        let piece = self.open(slot, start);
        self.cut[piece as usize].range.start = start;
        self.open[slot] = None;
        piece
    }

    #[inline]
    fn define(&mut self, slot: usize, start: InsnId) -> u32 {
        self.reused.set(slot, self.defined.contains(slot));
        self.defined.insert(slot);
        self.close(slot, start)
    }

    /// Sorts by counting.
    fn finish(self, mut of_access: Vec<Option<u32>>) -> Pieces {
        let mut slot_starts = bucket_ends(
            self.open.len(),
            self.cut.iter().map(|piece| piece.slot.index()),
        );
        let mut all = self.cut.clone();
        let place = |piece: Piece| {
            let place = &mut slot_starts[piece.slot.index()];
            *place -= 1;
            all[*place as usize] = piece;
            *place
        };
        let places: Vec<_> = self.cut.into_iter().map(place).collect();
        of_access
            .iter_mut()
            .flatten()
            .for_each(|piece| *piece = places[*piece as usize]);
        Pieces {
            all,
            slot_starts,
            reused: self.reused,
            of_access,
        }
    }
}
