//! The little that a sketch knows of control flow: its jumps, and its loops as ranges of code.

use std::ops::RangeInclusive;

use super::{Sketch, ValueId};
use crate::classfile::InsnId;

/// Control may go to `to` from any instruction in `first..=last`.
#[derive(Clone, Copy, Debug)]
pub struct Jump {
    pub first: InsnId,
    pub last: InsnId,
    pub to: InsnId,
    pub kind: JumpKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JumpKind {
    /// A condition or a switch's case: the next instruction or case may run instead.
    Branch,
    Goto,
    Handler,
    /// These two have no `to`.
    Return,
    Throw,
}

impl Jump {
    pub fn new(kind: JumpKind, from: InsnId, to: InsnId) -> Self {
        Self {
            first: from,
            last: from,
            to,
            kind,
        }
    }

    pub fn is_plain(&self) -> bool {
        matches!(self.kind, JumpKind::Branch | JumpKind::Goto)
    }

    fn ends_run(&self) -> bool {
        matches!(
            self.kind,
            JumpKind::Goto | JumpKind::Return | JumpKind::Throw
        )
    }
}

/// The code from the target of a backward jump to the last such jump.
#[derive(Clone, Copy, Debug)]
pub struct Loop {
    pub first: InsnId,
    pub last: InsnId,
    /// A `Count` or `While` step, or nothing.
    pub trips: ValueId,
    /// Whether it has further exits, so that it may make fewer trips.
    pub may_break: bool,
}

impl Loop {
    pub fn contains(&self, at: InsnId) -> bool {
        (self.first..=self.last).contains(&at)
    }
}

/// The code that can run after some instruction.
pub struct Reachable(Vec<RangeInclusive<InsnId>>);

impl Reachable {
    pub fn contains(&self, at: InsnId) -> bool {
        self.0.iter().any(|run| run.contains(&at))
    }
}

impl<'a> Sketch<'a> {
    /// The search below is quadratic. Past this many jumps, it takes all code to be reachable.
    const SEARCHABLE_JUMPS: usize = 200;

    pub fn jump_count(&self) -> usize {
        self.jumps.len()
    }

    pub fn reachable_after(&self, at: InsnId) -> Reachable {
        const END: InsnId = InsnId(u16::MAX);
        if self.jumps.len() > Self::SEARCHABLE_JUMPS {
            return Reachable(vec![InsnId(0)..=END]);
        }
        let mut reached = Reachable(Vec::new());
        let mut pending = vec![at.next()];
        let targets = |run: RangeInclusive<InsnId>| {
            let leaves = |jump: &&Jump| jump.is_plain() || jump.kind == JumpKind::Handler;
            let overlaps =
                move |jump: &&Jump| jump.first <= *run.end() && *run.start() <= jump.last;
            self.jumps
                .iter()
                .filter(leaves)
                .filter(overlaps)
                .map(|jump| jump.to)
        };
        pending.extend(targets(at..=at));
        while let Some(first) = pending.pop() {
            if !reached.contains(first) {
                let ends = self
                    .jumps
                    .iter()
                    .filter(|jump| jump.ends_run() && jump.first >= first);
                let run = first..=ends.map(|jump| jump.first).min().unwrap_or(END);
                pending.extend(targets(run.clone()));
                reached.0.push(run);
            }
        }
        reached
    }

    /// The loops around an instruction, from the inside out.
    pub fn loops_around(&self, at: InsnId) -> impl Iterator<Item = &'a Loop> + use<'a> {
        self.loops.iter().filter(move |around| around.contains(at))
    }

    /// Those of the loops around `at` that an object `made` there, or on entry, lives through.
    pub fn loops_since(
        &self,
        made: Option<InsnId>,
        at: InsnId,
    ) -> impl Iterator<Item = &'a Loop> + use<'a> {
        self.loops_around(at)
            .filter(move |around| made.is_none_or(|made| !around.contains(made)))
    }

    pub fn is_in_loop(&self, at: InsnId) -> bool {
        self.loops_around(at).next().is_some()
    }

    /// Whether `later` stands after `earlier`, or a loop may bring it round again.
    pub fn may_follow(&self, earlier: InsnId, later: InsnId) -> bool {
        earlier < later
            || self
                .loops_around(earlier)
                .any(|around| around.contains(later))
    }

    /// Whether the method can return without having run this instruction.
    pub fn may_skip(&self, at: InsnId) -> bool {
        let skips = |jump: &Jump| jump.kind == JumpKind::Return || jump.is_plain() && jump.to > at;
        self.jumps.iter().any(|jump| jump.first < at && skips(jump))
    }

    /// Whether a trip of the loop can pass over the code in `inner`.
    pub fn trip_may_skip(&self, around: &Loop, inner: RangeInclusive<InsnId>) -> bool {
        self.jumps
            .iter()
            .filter(|jump| jump.is_plain())
            .any(|jump| {
                let goes_round = jump.to == around.first;
                let passes_over = jump.to > *inner.end() && jump.to <= around.last;
                (around.first..*inner.start()).contains(&jump.first) && (goes_round || passes_over)
            })
    }
}
