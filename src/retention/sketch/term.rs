//! What the walk knows of a word on the stack or in a slot.
//!
//! Most words are the result of a step. The rest are worked out later, and only if a step needs them.

use super::runs::RunId;
use super::{Arithmetic, ValueId};
use crate::classfile::{PoolIndex, Slot};

/// A value, or the index of a deferred term. Values sort first, and the rest in the order made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct TermId(u32);

impl TermId {
    pub const NOTHING: Self = Self::of(ValueId::NOTHING);
    pub const NULL: Self = Self::of(ValueId::NULL);
    pub const WORLD: Self = Self::of(ValueId::WORLD);
    pub const ZERO: Self = Self::of(ValueId::ZERO);
    pub const ONE: Self = Self::of(ValueId::ONE);
    pub const LITERAL: Self = Self::of(ValueId::LITERAL);
    /// The second word of a `long` or `double`. As a value it is nothing.
    pub const FILLER: Self = Self(1 << 16);
    const FIRST_DEFERRED: u32 = 2 << 16;

    pub const fn of(value: ValueId) -> Self {
        Self(value.0 as u32)
    }

    /// Meaningless for a deferred term.
    pub fn value(self) -> ValueId {
        ValueId(self.0 as u16)
    }

    pub fn deferred(self) -> Option<usize> {
        self.0
            .checked_sub(Self::FIRST_DEFERRED)
            .map(|index| index as usize)
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Term {
    Value(ValueId),
    /// Saturated.
    Number(i32),
    Arithmetic(Arithmetic, TermId, TermId),
    Length(TermId),
    /// A field of a primitive type.
    Field(PoolIndex),
    /// What the slot holds on entry to the run.
    Local(Slot, RunId),
    /// What the stack holds at this depth on entry to the run.
    Stacked(u16, RunId),
}

#[derive(Default)]
pub struct Terms(pub Vec<Term>);

impl Terms {
    #[inline]
    pub fn defer(&mut self, term: Term) -> TermId {
        self.0.push(term);
        TermId(TermId::FIRST_DEFERRED + self.0.len() as u32 - 1)
    }

    #[inline]
    pub fn number(&mut self, number: i64) -> TermId {
        match number {
            0 => TermId::ZERO,
            1 => TermId::ONE,
            _ => self.defer(Term::Number(
                number.clamp(i32::MIN.into(), i32::MAX.into()) as i32
            )),
        }
    }

    #[inline]
    pub fn get(&self, id: TermId) -> Term {
        id.deferred()
            .map_or(Term::Value(id.value()), |index| self.0[index])
    }
}
