//! Runs both bodies side by side until the states at all joins are stable.

use super::alignment::{Bodies, Ordinal};
use super::joins::Joins;
use super::moves::Frame;
use super::value::{Part, Value};
use super::{Fault, Mismatch};
use crate::classfile::{InsnId, Member};

/// Cells copied or met, and instructions run. This many take a few tenths of a second.
const WORK_LIMIT: usize = 30_000_000;
/// The states at joins take at most 32 MiB.
const CELL_LIMIT: usize = 4 << 20;

#[derive(Default)]
pub(super) struct Workspace {
    /// Each body's slots and stack at the current effect.
    current: [Vec<Value>; 2],
    /// Both bodies' cells on their way along one edge.
    edge: Vec<Value>,
    joins: Joins,
    /// Each body's slots when they last flowed to the handlers.
    last_thrown: [Vec<Value>; 2],
}

pub(super) fn run(bodies: &Bodies, method: &Member, space: &mut Workspace) -> Result<(), Mismatch> {
    space.joins.reset(bodies.marks.len());
    let mut walk = Walk {
        bodies,
        space,
        next_symbol: 0,
        work: 0,
    };
    walk.enter(method)?;
    while let Some(at) = walk.resume() {
        walk.run_from(at)?;
    }
    Ok(())
}

struct Walk<'a> {
    bodies: &'a Bodies<'a>,
    space: &'a mut Workspace,
    /// Above every symbol in the current state.
    next_symbol: usize,
    work: usize,
}

impl Walk<'_> {
    fn enter(&mut self, method: &Member) -> Result<(), Mismatch> {
        let [old, new] = &mut self.space.current;
        let parts = method
            .parameters()
            .flat_map(|(_, kind)| Part::of(kind.words()));
        old.clear();
        old.extend(parts.enumerate().map(|(id, &part)| Value::symbol(id, part)));
        new.clone_from(old);
        self.next_symbol = old.len();
        for (side, cells) in self.bodies.sides.iter().zip(&mut self.space.current) {
            if cells.len() > side.code.max_locals.into() {
                return Err(side.invalid(Fault::Parameters, 0));
            }
            cells.resize(side.code.max_locals.into(), Value::UNDEFINED);
        }
        match self.fall_through([InsnId(0); 2])? {
            Some(first) => self.run_from(first),
            None => Ok(()),
        }
    }

    /// Makes the state of a changed join current.
    fn resume(&mut self) -> Option<Ordinal> {
        let (at, stored) = self.space.joins.next()?;
        for (cells, stored) in self.space.current.iter_mut().zip(stored) {
            cells.clear();
            cells.extend_from_slice(stored);
        }
        self.next_symbol = stored[0].len() + stored[1].len();
        self.work += self.next_symbol;
        Some(at)
    }

    /// Runs effects up to the next join, jump or return.
    fn run_from(&mut self, start: Ordinal) -> Result<(), Mismatch> {
        let [old, new] = &self.bodies.sides;
        let mut next = Some(start);
        while let Some(at) = next {
            if !self.bodies.catches.is_empty() {
                self.throw(at, at == start)?;
            }
            self.apply(at)?;
            let effect = old.effect(at);
            let targets = old
                .code
                .targets(effect)
                .zip(new.code.targets(new.effect(at)));
            for pair in targets {
                self.follow(pair.into(), None)?;
            }
            if !effect.falls_through() {
                break;
            }
            next = self.fall_through([old.effects[at].next(), new.effects[at].next()])?;
        }
        Ok(())
    }

    /// The proof itself: an effect gets equal operands, and so gives equal results.
    fn apply(&mut self, at: Ordinal) -> Result<(), Mismatch> {
        let effect = self.bodies.sides[0].effect(at);
        let mut operands = [0; 2];
        for (index, side) in self.bodies.sides.iter().enumerate() {
            let top = Frame::new(&mut self.space.current[index], 0, side.code).top(effect.pops);
            operands[index] = top
                .map_err(|fault| side.invalid(fault, side.effect(at).pc))?
                .start;
        }
        let [old, new] = &self.space.current;
        if old[operands[0]..] != new[operands[1]..] {
            return Err(Mismatch::Operand(effect.pc));
        }
        for (index, side) in self.bodies.sides.iter().enumerate() {
            self.space.current[index].truncate(operands[index]);
            let mut frame = Frame::new(&mut self.space.current[index], 0, side.code);
            for &part in Part::of(effect.pushes) {
                frame
                    .push(Value::symbol(self.next_symbol, part))
                    .map_err(|fault| side.invalid(fault, side.effect(at).pc))?;
            }
        }
        self.next_symbol += 1;
        self.work += 1 + usize::from(effect.pops);
        Ok(())
    }

    /// Goes on at `starts`. Returns the next effect, unless that is a join.
    fn fall_through(&mut self, starts: [InsnId; 2]) -> Result<Option<Ordinal>, Mismatch> {
        let next = self.bodies.sides[0].ordinal(starts[0]);
        if self.bodies.marks[next].is_join {
            self.follow(starts, None)?;
            return Ok(None);
        }
        for (index, side) in self.bodies.sides.iter().enumerate() {
            let frame = Frame::new(&mut self.space.current[index], 0, side.code);
            self.work += side.run_moves(starts[index], frame)?;
        }
        Ok(Some(next))
    }

    /// Passes the slots to every handler that covers an effect, unless they have just seen them.
    fn throw(&mut self, at: Ordinal, is_first: bool) -> Result<(), Mismatch> {
        let mut is_news = is_first || self.bodies.marks[at].opens_range;
        for (index, side) in self.bodies.sides.iter().enumerate() {
            let slots = &self.space.current[index][..side.code.max_locals.into()];
            let seen = &mut self.space.last_thrown[index];
            if seen != slots {
                seen.clear();
                seen.extend_from_slice(slots);
                is_news = true;
            }
            self.work += slots.len() / 4;
        }
        if is_news {
            self.work += self.bodies.catches.len() / 4;
            let exception = Value::symbol(self.next_symbol, Part::Whole);
            for catch in self.bodies.catches {
                if catch.covers.contains(&at) {
                    self.follow(catch.targets, Some(exception))?;
                }
            }
        }
        self.check_limits()
    }

    /// Takes a copy of the state along an edge to a join. An exception replaces the stack.
    fn follow(&mut self, starts: [InsnId; 2], exception: Option<Value>) -> Result<(), Mismatch> {
        let Workspace {
            current,
            edge,
            joins,
            ..
        } = self.space;
        let sides = &self.bodies.sides;
        edge.clear();
        let mut first_slot = 0;
        for (index, side) in sides.iter().enumerate() {
            first_slot = edge.len();
            let slots = side.code.max_locals.into();
            let kept = exception.map_or(current[index].len(), |_| slots);
            edge.extend_from_slice(&current[index][..kept]);
            let mut frame = Frame::new(edge, first_slot, side.code);
            if let Some(exception) = exception {
                let overflow = |fault| side.invalid(fault, side.code[starts[index]].pc);
                frame.push(exception).map_err(overflow)?;
            }
            self.work += side.run_moves(starts[index], frame)?;
        }
        let at = sides[0].ordinal(starts[0]);
        joins.meet(at, edge, first_slot).map_err(|body| {
            let side = &sides[body as usize];
            side.invalid(Fault::Heights, side.effect(at).pc)
        })?;
        self.work += 4 + edge.len();
        self.check_limits()
    }

    fn check_limits(&self) -> Result<(), Mismatch> {
        if self.work > WORK_LIMIT || self.space.joins.stored_cells() > CELL_LIMIT {
            return Err(Mismatch::TooComplex);
        }
        Ok(())
    }
}
