//! Searches backward from one instruction, for what may have happened before it.

use fixedbitset::FixedBitSet;

use crate::classfile::{InsnId, Op, Shuffle, opcode};
use crate::flow::{BlockId, Definition, Edge, Flow, VarId};

/// Visits the instructions that may run before `from`, and goes no further on a path where `visit`
/// says false. Tells whether any path led all the way to the method's entry.
pub fn search(flow: &Flow, from: InsnId, mut visit: impl FnMut(InsnId) -> bool) -> bool {
    search_along(flow, from, |_, _| true, &mut visit)
}

fn search_along(
    flow: &Flow,
    from: InsnId,
    takes: impl Fn(BlockId, Edge) -> bool,
    visit: &mut dyn FnMut(InsnId) -> bool,
) -> bool {
    let mut met = FixedBitSet::with_capacity(2 * flow.cfg.graph.node_count());
    let mut pending = vec![(flow.cfg.block_of(from), from, false)];
    let mut reaches_entry = false;
    while let Some((block, end, unwinds)) = pending.pop() {
        // An exception can leave a block at each instruction that throws, and nowhere else.
        let mut is_on_path = !unwinds || flow.cfg.is_dispatcher(block);
        for id in flow.cfg[block].start.until(end).rev() {
            is_on_path |= unwinds && flow.code[id].can_throw();
            is_on_path = is_on_path && visit(id);
        }
        if !is_on_path {
            continue;
        }
        reaches_entry |= block.index() == 0;
        for (before, edge) in flow
            .cfg
            .predecessors(block)
            .filter(|&(before, edge)| edge != Edge::Shadowed && takes(before, edge))
        {
            if !met.put(2 * before.index() + usize::from(edge.is_exceptional())) {
                pending.push((before, flow.cfg[before].end, edge.is_exceptional()));
            }
        }
    }
    reaches_entry
}

/// Whether `to` can be reached from just after `from`, or from the entry, past none of `barriers`.
pub fn leads(flow: &Flow, from: Option<InsnId>, to: InsnId, barriers: &[InsnId]) -> bool {
    let mut found = false;
    let reaches_entry = search(flow, to, |id| {
        found |= Some(id) == from;
        !found && !barriers.contains(&id)
    });
    if from.is_some() { found } else { reaches_entry }
}

/// How a variable came to be in its slot at some instruction.
#[derive(Clone, Debug, Default)]
pub struct History {
    /// The definitions whose value it may have, other than a null that was tested for.
    pub definitions: Vec<Definition>,
    pub last_use: Option<InsnId>,
}

impl History {
    pub fn of(flow: &Flow, variable: VarId, at: InsnId) -> Self {
        let known = &flow.variables[variable];
        let mut history = Self::default();
        // Of the uses, the one that stands closest above; failing that, the last in the loop.
        let distance = |id: InsnId| at.0.wrapping_sub(id.0);
        let takes = |block, edge: Edge| {
            edge.is_exceptional() || !means_null(flow, variable, flow.cfg[block].last(), edge)
        };
        let reaches_entry = search_along(flow, at, takes, &mut |id| {
            let is_own = flow.variables.of(id) == Some(variable);
            match flow.code[id].op {
                Op::Load(..)
                    if is_own
                        && history
                            .last_use
                            .is_none_or(|last| distance(id) < distance(last)) =>
                {
                    history.last_use = Some(id)
                }
                Op::Store(kind, slot) if slot.span(kind).contains(&known.slot.index()) => {
                    history
                        .definitions
                        .extend(is_own.then_some(Definition::Store(id)));
                    return false;
                }
                _ => {}
            }
            true
        });
        if reaches_entry && known.is_parameter() {
            history.definitions.push(Definition::Parameter);
        }
        history
    }
}

/// Whether the variable is null when the jump at `test` leaves by `edge`.
fn means_null(flow: &Flow, variable: VarId, test: InsnId, edge: Edge) -> bool {
    let is_null_edge = matches!(
        (flow.code[test].opcode, edge),
        (opcode::IFNULL, Edge::Jump) | (opcode::IFNONNULL, Edge::Next)
    );
    let Some(access) = flow
        .cfg
        .previous(test)
        .filter(|&id| is_null_edge && flow.variables.of(id) == Some(variable))
    else {
        return false;
    };
    matches!(flow.code[access].op, Op::Load(..))
        || flow
            .cfg
            .previous(access)
            .is_some_and(|id| flow.code[id].op == Op::Shuffle(Shuffle::Dup))
}
