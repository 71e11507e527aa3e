//! Rules out a path that a flag forbids, as in `if (done) throw …; value = …; done = true;`.

use fixedbitset::FixedBitSet;

use crate::classfile::{InsnId, Kind, Op, opcode};
use crate::flow::{BlockId, Edge, Flow, VarId, Variable};

/// Each takes a search of the whole method.
const FLAGS_EXAMINED: usize = 8;

/// The variables that are set to a constant somewhere, and compared with zero somewhere.
pub fn flags(flow: &Flow) -> Vec<VarId> {
    let is_flag = |variable: &Variable| {
        variable.stores().any(|store| stored(flow, store).is_some())
            && variable
                .uses
                .iter()
                .any(|load| zero_edge(flow, load.next()).is_some())
    };
    let flags = flow
        .variables
        .iter()
        .filter(|(_, variable)| is_flag(variable));
    flags.map(|(id, _)| id).take(FLAGS_EXAMINED).collect()
}

/// Whether what `store` puts in its slot can still be there at `at`. This follows the ways from the
/// one to the other, with what is known on each of whether `flag` is set.
pub fn may_lead(flow: &Flow, flag: VarId, store: InsnId, at: InsnId) -> bool {
    let Flow {
        cfg,
        variables,
        code,
        ..
    } = flow;
    let mut met = FixedBitSet::with_capacity(3 * cfg.graph.node_count());
    let first = cfg.block_of(store);
    let earlier = cfg[first].insns().take_while(|&id| id < store);
    let known = earlier.fold(None, |known, id| after(flow, flag, id, known));
    let mut pending = vec![(first, store.next(), known)];
    'ways: while let Some((block, start, mut known)) = pending.pop() {
        let mut follow = |to: BlockId, known: Option<bool>| {
            if !met.put(3 * to.index() + known.map_or(2, usize::from)) {
                pending.push((to, cfg[to].start, known));
            }
        };
        if cfg.is_dispatcher(block) {
            cfg.successors(block)
                .for_each(|(handler, _)| follow(handler, known));
            continue;
        }
        for id in (start.0..cfg[block].end.0).map(InsnId) {
            if id == at {
                return true;
            }
            if code[id].can_throw() {
                let handlers = cfg
                    .successors(block)
                    .filter(|&(_, edge)| edge == Edge::Unwind);
                handlers.for_each(|(handler, _)| follow(handler, known));
            }
            if matches!(code[id].op, Op::Store(..)) && variables.of(id) == variables.of(store) {
                continue 'ways;
            }
            known = after(flow, flag, id, known);
        }
        let test = cfg[block].last();
        let when_zero =
            zero_edge(flow, test).filter(|_| variables.of(InsnId(test.0 - 1)) == Some(flag));
        for (to, edge) in cfg
            .successors(block)
            .filter(|(_, edge)| !edge.is_exceptional())
        {
            match when_zero.map(|when_zero| edge != when_zero) {
                Some(is_set) if known == Some(!is_set) => {}
                learnt => follow(to, learnt.or(known)),
            }
        }
    }
    false
}

fn after(flow: &Flow, flag: VarId, id: InsnId, known: Option<bool>) -> Option<bool> {
    match flow.code[id].op {
        Op::Store(..) if flow.variables.of(id) == Some(flag) => stored(flow, id),
        Op::Increment(..) if flow.variables.of(id) == Some(flag) => None,
        _ => known,
    }
}

/// Whether a store of a constant `int` sets its variable to anything but zero.
fn stored(flow: &Flow, store: InsnId) -> Option<bool> {
    match previous(flow, store)? {
        Op::Number(Kind::Int, number) => Some(number != 0),
        _ => None,
    }
}

/// If `test` compares a variable with zero, the edge by which it leaves when they are equal.
fn zero_edge(flow: &Flow, test: InsnId) -> Option<Edge> {
    match (
        flow.code.insns.get(test.index())?.opcode,
        previous(flow, test)?,
    ) {
        (opcode::IFEQ, Op::Load(..)) => Some(Edge::Jump),
        (opcode::IFNE, Op::Load(..)) => Some(Edge::Next),
        _ => None,
    }
}

fn previous(flow: &Flow, id: InsnId) -> Option<Op> {
    (!flow.cfg.starts_block(id)).then(|| flow.code[InsnId(id.0 - 1)].op)
}
