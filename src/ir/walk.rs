//! Runs each reachable block once, in the order of the code as far as the jumps allow.
//!
//! A block that has another way in than from the one above starts with placeholders for its slots
//! and its stack.

use smallvec::SmallVec;

use super::Operation;
use super::control::{Jump, JumpKind};
use super::execute::Executor;
use super::term::{Term, TermId};
use crate::classfile::{InsnId, Malformed};
use crate::flow::{BlockId, Cfg, Edge, Stack};
use crate::fuel::Fuel;

/// How control first came to a block that has yet to run.
#[derive(Clone, Copy)]
enum Arrival {
    Entry,
    From(BlockId),
    Exception,
}

pub fn walk(executor: &mut Executor, cfg: &Cfg, fuel: &Fuel) -> Result<(), Malformed> {
    let (code, block_count) = (executor.code, cfg.blocks().count());
    if !code.handlers.is_empty() {
        executor.draft.caught = executor.draft.add(Operation::Caught, InsnId(0), []);
    }
    executor.draft.exits.resize(cfg.graph.node_count(), None);
    let mut waiting: SmallVec<_, 32> = smallvec::from_elem(None, block_count);
    waiting[0] = Some(Arrival::Entry);
    let (mut next, mut previous) = (0, None);
    while next < block_count && fuel.burn(1) {
        let block = BlockId::new(next);
        next += 1;
        let Some(arrival) = waiting[block.index()].take() else {
            continue;
        };
        let mut ways_in = cfg.predecessors(block);
        let goes_on = match previous {
            None => ways_in.next().is_none(),
            Some(above) => ways_in.eq([(above, Edge::Next)]),
        };
        if !goes_on {
            start_afresh(executor, cfg[block].start, arrival);
        }
        executor.run(cfg[block].range())?;
        previous = Some(block);

        let Executor { draft, stack, .. } = executor;
        let first = draft.stacks.len();
        fuel.burn(stack.0.len());
        draft.stacks.extend_from_slice(&stack.0);
        draft.exits[block.index()] = Some(first..draft.stacks.len());
        let mut sources = SmallVec::<_, 4>::from([block]);
        while let Some(source) = sources.pop() {
            // A handler behind one that catches everything never runs. No definition reaches it, so
            // what it read would depend on which variables share a slot.
            for (to, edge) in cfg.successors(source).filter(|it| it.1 != Edge::Shadowed) {
                if draft.exits[to.index()].is_some() {
                } else if cfg.is_dispatcher(to) {
                    draft.exits[to.index()] = Some(0..0);
                    sources.push(to);
                } else {
                    waiting[to.index()].get_or_insert(match edge.is_exceptional() {
                        true => Arrival::Exception,
                        false => Arrival::From(block),
                    });
                    next = next.min(to.index());
                }
            }
        }
    }
    let draft = &mut *executor.draft;
    let is_reached = |at| draft.exits[cfg.block_of(at).index()].is_some();
    let handlers = code.handlers.iter().filter(|it| is_reached(it.target));
    draft.jumps.extend(handlers.map(|handler| Jump {
        last: InsnId(handler.range.end.0 - 1),
        ..Jump::new(JumpKind::Handler, handler.range.start, handler.target)
    }));
    Ok(())
}

fn start_afresh(executor: &mut Executor, start: InsnId, arrival: Arrival) {
    let draft = &mut *executor.draft;
    executor.stack = match arrival {
        Arrival::Entry => Stack::default(),
        Arrival::Exception => Stack::of([draft.defer(Term::Stacked(0, start))]),
        Arrival::From(block) => {
            let words = draft.exits[block.index()].clone().unwrap_or_default();
            let placeholder = |(word, height)| match draft.stacks[word] {
                TermId::FILLER => TermId::FILLER,
                _ => draft.defer(Term::Stacked(height, start)),
            };
            Stack::of(words.zip(0..=u16::MAX).map(placeholder))
        }
    };
    executor.forget_slots(start);
}
