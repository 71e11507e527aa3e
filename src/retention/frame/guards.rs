//! Rules out a path that a flag forbids, as in `if (done) throw …; value = …; done = true;`.

use rustc_hash::FxHashSet;

use super::condition::{Condition, Values, constant};
use crate::classfile::{InsnId, Kind, Op};
use crate::flow::{BlockId, Edge, Flow, VarId};

/// Each takes a search of the whole method.
const FLAGS_EXAMINED: usize = 8;
/// A search that takes longer than this many walks through the method rules nothing out.
pub const WALKS: usize = 8;

/// The variables that are tested against constants, and of which something may be known by then.
pub fn flags(flow: &Flow) -> Vec<VarId> {
    let conditions = flow
        .code
        .jumps
        .iter()
        .filter_map(|&jump| Condition::at(flow, jump));
    let mut tested: Vec<_> = conditions.map(|condition| condition.variable).collect();
    tested.sort_unstable();
    let is_set = |flag: VarId| {
        flow.variables[flag]
            .stores()
            .any(|store| constant(flow, store).is_some())
    };
    let tests = tested
        .chunk_by(PartialEq::eq)
        .filter(|tests| tests.len() > 1 || is_set(tests[0]));
    let mut flags: Vec<_> = tests.map(|tests| tests[0]).collect();
    // Counters and references are tested often, and seldom decide anything.
    flags.sort_by_cached_key(|&flag| {
        let is_plain_load = |&id: &InsnId| matches!(flow.code[id].op, Op::Load(Kind::Int, _));
        !flow.variables[flag].uses.iter().all(is_plain_load)
    });
    flags.truncate(FLAGS_EXAMINED);
    flags
}

/// What is true on one way through the method.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Way {
    flag: Values,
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
    let (mut met, mut steps) = (FxHashSet::default(), 0);
    let mut pending = vec![(
        BlockId::new(0),
        Way {
            flag: Values::ANY,
            has_value: false,
        },
    )];
    while let Some((block, mut way)) = pending.pop() {
        if !met.insert((block, way)) {
            continue;
        }
        steps += cfg[block].insns().count() + cfg.successors(block).count();
        if steps > WALKS * (code.insns.len() + cfg.graph.edge_count()) {
            return true;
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
            if variables.of(id) == Some(flag) && !matches!(code[id].op, Op::Load(..)) {
                let stored = constant(flow, id).filter(|_| is_store);
                way.flag = stored.map_or(Values::ANY, Values::only);
            }
        }
        match Condition::at(flow, cfg[block].last()).filter(|condition| condition.variable == flag)
        {
            Some(Condition { ways, .. }) => {
                let ways = ways.into_iter().filter(|&(to, _)| to < code.end());
                pending.extend(ways.filter_map(|(to, values)| {
                    let flag = way.flag.and(values)?;
                    Some((cfg.block_of(to), Way { flag, ..way }))
                }));
            }
            None => {
                let next = cfg
                    .successors(block)
                    .filter(|(_, edge)| !edge.is_exceptional());
                pending.extend(next.map(|(to, _)| (to, way)));
            }
        }
    }
    false
}
