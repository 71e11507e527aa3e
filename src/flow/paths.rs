//! Questions about the paths that lead to one instruction. Each takes one search of the method.

use std::ops::Range;

use fixedbitset::FixedBitSet;

use super::{BlockId, Definition, Edge, Flow, ReachingDefinitions, VarId};
use crate::classfile::{InsnId, Op, Slot, opcode};
use crate::fuel::Fuel;

impl Flow<'_> {
    /// Whether a variable that is cleared at the start of `code` is plainly still clear at its end.
    pub fn stays_clear(&self, variable: VarId, code: Range<InsnId>) -> bool {
        self.cfg.block_of(code.start) == self.cfg.block_of(code.end)
            && !self.variables[variable]
                .stores()
                .any(|it| code.contains(&it))
    }

    /// The instructions that may have run before `at`.
    pub fn may_precede(&self, at: InsnId) -> FixedBitSet {
        let mut before = FixedBitSet::with_capacity(self.code.insns.len());
        let mut note = |id: InsnId| {
            before.insert(id.index());
            true
        };
        self.search_back(at, None, &mut note);
        before
    }

    /// The instructions from which `at` can be reached without a store to `slot`.
    pub fn unchanged_since(&self, slot: Slot, at: InsnId) -> FixedBitSet {
        let mut before = FixedBitSet::with_capacity(self.code.insns.len());
        self.search_back(at, None, &mut |id| {
            let stores = matches!(self.code[id].op, Op::Store(kind, it) if it.span(kind).contains(&slot.index()));
            before.set(id.index(), !stores);
            !stores
        });
        before
    }

    /// Whether `to` can be reached from just after `from`, or from the entry, past none of `barriers`.
    pub fn leads(&self, from: Option<InsnId>, to: InsnId, barriers: &[InsnId]) -> bool {
        let mut found = false;
        let reaches_entry = self.search_back(to, None, &mut |id| {
            found |= Some(id) == from;
            !found && !barriers.contains(&id)
        });
        if from.is_some() { found } else { reaches_entry }
    }

    /// Whether `to` can be reached from `from` with no exception on the way.
    pub fn leads_without_throwing(&self, from: InsnId, to: InsnId) -> bool {
        let (cfg, goal) = (&self.cfg, self.cfg.block_of(to));
        let next = |block| {
            cfg.successors(block)
                .filter(|it| !it.1.is_exceptional())
                .map(|it| it.0)
        };
        let mut met = FixedBitSet::with_capacity(cfg.graph.node_count());
        let mut pending: Vec<_> = next(cfg.block_of(from)).collect();
        while let Some(block) = pending.pop() {
            if !met.put(block.index()) {
                pending.extend(next(block));
            }
        }
        met.contains(goal.index()) || cfg.block_of(from) == goal && from < to
    }

    /// The definitions whose value `variable` may have before `at`, unless it was tested to be null.
    pub fn definitions_at(&self, variable: VarId, at: InsnId) -> Vec<Definition> {
        let known = &self.variables[variable];
        let takes = |block, edge| !self.means_null(variable, block, edge);
        let mut definitions = Vec::new();
        let note = |definition| {
            let is_own = match definition {
                Definition::Parameter => known.is_parameter(),
                Definition::Store(store) => self.variables.of(store) == Some(variable),
            };
            definitions.extend(is_own.then_some(definition));
        };
        let reaching = ReachingDefinitions::new(&self.code, &self.cfg);
        reaching.search((known.slot, at), &Fuel::unlimited(), takes, note);
        definitions
    }

    /// Of the loads of that value, the one that stands closest above `at`; else the last in its loop.
    pub fn last_use(&self, variable: VarId, at: InsnId) -> Option<InsnId> {
        let slot = self.variables[variable].slot.index();
        let mut loads = Vec::new();
        self.search_back(at, Some(variable), &mut |id| match self.code[id].op {
            Op::Store(kind, first) => !first.span(kind).contains(&slot),
            _ => {
                loads.extend((self.variables.of(id) == Some(variable)).then_some(id));
                true
            }
        });
        loads.into_iter().min_by_key(|id| at.0.wrapping_sub(id.0))
    }

    /// Visits the instructions that may run before `from` while `non_null` is not known to be null.
    /// A path ends where `visit` says false. Tells whether any led all the way to the entry.
    fn search_back(
        &self,
        from: InsnId,
        non_null: Option<VarId>,
        visit: &mut dyn FnMut(InsnId) -> bool,
    ) -> bool {
        let Self { cfg, code, .. } = self;
        let mut met = FixedBitSet::with_capacity(2 * cfg.graph.node_count());
        let mut pending = vec![(cfg.block_of(from), from, false)];
        let mut reaches_entry = false;
        while let Some((block, end, unwinds)) = pending.pop() {
            // An exception can leave a block at each instruction that throws, and nowhere else.
            let mut is_on_path = !unwinds || cfg.is_dispatcher(block);
            for id in cfg[block].start.until(end).rev() {
                is_on_path |= unwinds && code[id].can_throw();
                is_on_path = is_on_path && visit(id);
            }
            reaches_entry |= is_on_path && block.index() == 0;
            for (before, edge) in cfg.predecessors(block).filter(|_| is_on_path) {
                if edge != Edge::Shadowed
                    && !non_null.is_some_and(|it| self.means_null(it, before, edge))
                    && !met.put(2 * before.index() + usize::from(edge.is_exceptional()))
                {
                    pending.push((before, cfg[before].end, edge.is_exceptional()));
                }
            }
        }
        reaches_entry
    }

    /// Whether the variable is null when `block` is left by `edge`.
    fn means_null(&self, variable: VarId, block: BlockId, edge: Edge) -> bool {
        let test = match edge {
            Edge::Jump => opcode::IFNULL,
            Edge::Next => opcode::IFNONNULL,
            Edge::Unwind | Edge::Shadowed => return false,
        };
        let last = self.cfg[block].last();
        self.code[last].opcode == test && self.variable_on_stack(last, 0) == Some(variable)
    }
}
