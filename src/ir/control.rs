//! What a body keeps of its control-flow graph: the jumps, and the loops as ranges of code.
//!
//! Summaries are made long after a method's code and graph are gone. `docs/design.md` has what it
//! would cost to keep those instead.

use std::ops::{Range, RangeInclusive};

use smallvec::SmallVec;

use super::ValueId;
use crate::classfile::InsnId;
use crate::fuel::Fuel;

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
        !matches!(self.kind, JumpKind::Branch | JumpKind::Handler)
    }
}

/// The code from the target of a backward jump to the last such jump.
#[derive(Clone, Copy, Debug)]
pub struct Loop {
    pub first: InsnId,
    pub last: InsnId,
    /// A `Count`, a `While`, or unknown.
    pub trips: ValueId,
    /// Whether it has further exits, so that it may make fewer trips.
    pub may_break: bool,
}

impl Loop {
    pub fn contains(&self, at: InsnId) -> bool {
        (self.first..=self.last).contains(&at)
    }
}

/// The code that can run after some instruction, as the first and last of each run, in order.
pub struct Reachable(SmallVec<(InsnId, InsnId), 16>);

impl Reachable {
    #[inline]
    pub fn contains(&self, at: InsnId) -> bool {
        let later = self.0.partition_point(|&(first, _)| first <= at);
        later > 0 && at <= self.0[later - 1].1
    }

    /// Adds a run that does not start in any other. It may end with one.
    fn add(&mut self, first: InsnId, last: InsnId) {
        let later = self.0.partition_point(|&(other, _)| other <= first);
        match self.0.get_mut(later) {
            Some(run) if run.0 <= last => run.0 = first,
            _ => self.0.insert(later, (first, last)),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Control<'a> {
    /// The handlers, and then the rest, each in the order of the code.
    pub(super) jumps: &'a [Jump],
    /// Inner loops come before the loops around them.
    pub loops: &'a [Loop],
}

impl<'a> Control<'a> {
    /// The search below is quadratic. Past this many jumps, it takes all code to be reachable.
    const SEARCHABLE_JUMPS: usize = 200;

    pub fn jump_count(&self) -> usize {
        self.jumps.len()
    }

    pub fn reachable_after(&self, at: InsnId, fuel: &Fuel) -> Reachable {
        const END: InsnId = InsnId(u16::MAX);
        if self.jumps.len() > Self::SEARCHABLE_JUMPS {
            return Reachable(SmallVec::from([(InsnId(0), END)]));
        }
        fuel.burn(self.jumps.len().pow(2));
        let handler_count = (self.jumps).partition_point(|it| it.kind == JumpKind::Handler);
        let (handlers, jumps) = self.jumps.split_at(handler_count);
        let from = |first: InsnId| &jumps[jumps.partition_point(|jump| jump.first < first)..];
        let targets = |first: InsnId, last: InsnId| {
            let own = from(first).iter().take_while(move |it| it.first <= last);
            let around = (handlers.iter()).filter(move |it| it.first <= last && first <= it.last);
            own.filter(|it| it.is_plain()).chain(around).map(|it| it.to)
        };
        let mut reached = Reachable(SmallVec::new());
        let mut pending: SmallVec<_, 32> = targets(at, at).chain([at.next()]).collect();
        while let Some(first) = pending.pop() {
            if !reached.contains(first) {
                let end = from(first).iter().find(|jump| jump.ends_run());
                let last = end.map_or(END, |jump| jump.first);
                targets(first, last).for_each(|to| pending.push(to));
                reached.add(first, last);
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
        (self.loops_around(at)).filter(move |it| made.is_none_or(|made| !it.contains(made)))
    }

    pub fn is_in_loop(&self, at: InsnId) -> bool {
        self.loops_around(at).next().is_some()
    }

    /// Whether `later` stands after `earlier`, or a loop may bring it round again.
    pub fn may_follow(&self, earlier: InsnId, later: InsnId) -> bool {
        earlier < later || self.loops_around(earlier).any(|it| it.contains(later))
    }

    /// Whether the method can return without having run this instruction.
    pub fn may_skip(&self, at: InsnId) -> bool {
        let skips = |jump: &Jump| jump.kind == JumpKind::Return || jump.is_plain() && jump.to > at;
        self.jumps.iter().any(|jump| jump.first < at && skips(jump))
    }

    /// The start of the loops whose every trip runs this instruction, or else the instruction.
    pub fn start_of_loops_through(&self, at: InsnId) -> InsnId {
        let returns_in = |code: Range<InsnId>| {
            (self.jumps.iter()).any(|it| it.kind == JumpKind::Return && code.contains(&it.first))
        };
        let is_sure =
            |around: &&Loop| !self.trip_may_skip(around, at..=at) && !returns_in(around.first..at);
        let outermost = self.loops_around(at).take_while(is_sure).last();
        outermost.map_or(at, |it| it.first)
    }

    /// Whether the loop ends after this instruction, as before a `break`, unless something throws.
    pub fn leaves_after(&self, around: &Loop, at: InsnId) -> bool {
        let mut jumps = self.jumps.iter();
        let next = jumps.find(|jump| jump.kind != JumpKind::Handler && jump.first >= at);
        next.is_some_and(|jump| match jump.kind {
            JumpKind::Goto => jump.to > around.last,
            kind => kind == JumpKind::Return,
        })
    }

    /// Whether a trip of the loop can pass over the code in `inner`.
    pub fn trip_may_skip(&self, around: &Loop, inner: RangeInclusive<InsnId>) -> bool {
        self.jumps.iter().filter(|it| it.is_plain()).any(|jump| {
            let goes_round = jump.to == around.first;
            let passes_over = jump.to > *inner.end() && jump.to <= around.last;
            (around.first..*inner.start()).contains(&jump.first) && (goes_round || passes_over)
        })
    }
}
