//! Finds a method's loops, and what decides how often each goes round.

use super::control::JumpKind;
use super::resolve::Resolver;
use super::term::{Term, TermId};
use super::walk::Test;
use super::{Action, Arithmetic, Loop, ValueId};
use crate::classfile::{InsnId, Op};

/// The exits of one loop that are examined for a count.
const EXITS_EXAMINED: usize = 3;

impl Resolver<'_, '_> {
    pub fn find_loops(&mut self) {
        let backward = self
            .walk
            .jumps
            .iter()
            .filter(|jump| jump.is_plain() && jump.to <= jump.first);
        let mut ranges: Vec<_> = backward.map(|jump| (jump.to, jump.first)).collect();
        if ranges.is_empty() {
            return;
        }
        ranges.sort_unstable_by_key(|&(first, last)| (first, std::cmp::Reverse(last)));
        ranges.dedup_by_key(|range| range.0);
        ranges.sort_unstable_by_key(|&(first, last)| (last.0 - first.0, first));
        self.walk.tests.sort_unstable_by_key(|test| test.at);
        for (first, last) in ranges {
            let found = self.examine(Loop {
                first,
                last,
                trips: ValueId::NOTHING,
                may_break: false,
            });
            self.book.loops.push(found);
        }
    }

    fn examine(&mut self, found: Loop) -> Loop {
        let leaves = |to: InsnId| !found.contains(to);
        let jumps_out = self.walk.jumps.iter().filter(|jump| {
            found.contains(jump.first)
                && (jump.kind == JumpKind::Return || jump.is_plain() && leaves(jump.to))
        });
        let exits = jumps_out.count() + usize::from(self.code[found.last].falls_through());
        if exits == 0 {
            return Loop {
                trips: self.derive(Action::While, &[], 0),
                ..found
            };
        }
        let decides = |test: &&Test| {
            let taken = matches!(self.code[test.at].op, Op::If(to) if leaves(to));
            let not_taken = match self.code.insns.get(test.at.index() + 1).map(|next| next.op) {
                Some(Op::Goto(to)) => leaves(to),
                next => matches!(next, Some(Op::Return(_))),
            };
            taken || not_taken || test.at == found.last
        };
        let inside = &self.walk.tests[self
            .walk
            .tests
            .partition_point(|test| test.at < found.first)..];
        let inside = inside.iter().take_while(|test| test.at <= found.last);
        let tests: Vec<_> = inside
            .filter(decides)
            .take(EXITS_EXAMINED)
            .map(|test| self.compared(test))
            .collect();
        let counted = tests
            .iter()
            .find_map(|&[left, right]| self.count(left, right).or_else(|| self.count(right, left)));
        let trips = counted.unwrap_or_else(|| {
            let values = tests.iter().flatten().map(|&term| self.value(term, 0));
            let known: Vec<_> = values.filter(|&value| value != ValueId::NOTHING).collect();
            if known.is_empty() {
                ValueId::NOTHING
            } else {
                self.derive(Action::While, &known, 0)
            }
        });
        Loop {
            trips,
            may_break: exits > 1,
            ..found
        }
    }

    /// A test of one operand compares it with zero, which the walk gives as `FILLER` here.
    fn compared(&self, test: &Test) -> [TermId; 2] {
        match self.walk.terms.get(test.compares[0]) {
            Term::Arithmetic(Arithmetic::Compare, left, right) => [left, right],
            _ if self.code[test.at].pops == 1 => [test.compares[0], TermId::FILLER],
            _ => test.compares,
        }
    }

    /// The trips of a loop that tests `counter`, if that has one first value and one stride.
    fn count(&mut self, counter: TermId, bound: TermId) -> Option<ValueId> {
        let stepped = |resolver: &Self, term: TermId| match resolver.walk.terms.get(term) {
            Term::Arithmetic(Arithmetic::Add | Arithmetic::Subtract, old, stride) => {
                matches!(resolver.walk.terms.get(old), Term::Local(..)).then_some((old, stride))
            }
            _ => None,
        };
        let counter = stepped(self, counter).map_or(counter, |(old, _)| old);
        let Term::Local(..) = self.walk.terms.get(counter) else {
            return None;
        };
        let &[first, next] = &self.sources(counter)[..] else {
            return None;
        };
        let (old, stride) = stepped(self, next)?;
        if !self.sources(old).contains(&next) {
            return None;
        }
        let bound = match bound {
            TermId::FILLER => ValueId::ZERO,
            bound => self.value(bound, 0),
        };
        let operands = [self.value(first, 0), bound, self.value(stride, 0)];
        Some(self.derive(Action::Count, &operands, 0))
    }
}
