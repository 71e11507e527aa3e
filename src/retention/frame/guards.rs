//! Rules out a path that a flag forbids, as in `if (done) throw …; value = …; done = true;`.

use rustc_hash::FxHashSet;

use crate::classfile::{InsnId, Kind, Op, opcode};
use crate::flow::{BlockId, Edge, Flow, VarId, Variable};

/// Each takes a search of the whole method.
const FLAGS_EXAMINED: usize = 8;

/// The variables that are tested for zero, and that may be known to be zero or not by then.
pub fn flags(flow: &Flow) -> Vec<VarId> {
    let is_flag = |variable: &Variable| {
        let tests = variable
            .uses
            .iter()
            .filter(|load| zero_edge(flow, load.next()).is_some())
            .count();
        tests > 1 || tests == 1 && variable.stores().any(|store| stored(flow, store).is_some())
    };
    let flags = flow
        .variables
        .iter()
        .filter(|(_, variable)| is_flag(variable));
    flags.map(|(id, _)| id).take(FLAGS_EXAMINED).collect()
}

/// What is true on one way through the method.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Way {
    /// Whether the flag is set, if that is known.
    is_set: Option<bool>,
    /// Whether the value has been made, and not replaced since.
    has_value: bool,
}

/// Whether `flag` lets the value that `source` makes, or stores in a variable, be there at `at`.
pub fn may_lead(flow: &Flow, flag: VarId, source: InsnId, at: InsnId) -> bool {
    let Flow {
        cfg,
        variables,
        code,
        ..
    } = flow;
    let mut met = FxHashSet::default();
    let mut pending = vec![(BlockId::new(0), Way::default())];
    while let Some((block, mut way)) = pending.pop() {
        if !met.insert((block, way)) {
            continue;
        }
        let handlers = || {
            cfg.successors(block)
                .filter(|&(_, edge)| edge == Edge::Unwind)
        };
        if cfg.is_dispatcher(block) {
            pending.extend(handlers().map(|(handler, _)| (handler, way)));
            continue;
        }
        for id in cfg[block].insns() {
            if id == at && way.has_value {
                return true;
            }
            if code[id].can_throw() {
                pending.extend(handlers().map(|(handler, _)| (handler, way)));
            }
            let is_store = matches!(code[id].op, Op::Store(..));
            if id == source || is_store && variables.of(id) == variables.of(source) {
                way.has_value = id == source;
            }
            way.is_set = after(flow, flag, id, way.is_set);
        }
        let test = cfg[block].last();
        let when_zero =
            zero_edge(flow, test).filter(|_| variables.of(InsnId(test.0 - 1)) == Some(flag));
        for (to, edge) in cfg
            .successors(block)
            .filter(|(_, edge)| !edge.is_exceptional())
        {
            match when_zero.map(|when_zero| edge != when_zero) {
                Some(is_set) if way.is_set == Some(!is_set) => {}
                learnt => pending.push((
                    to,
                    Way {
                        is_set: learnt.or(way.is_set),
                        ..way
                    },
                )),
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
