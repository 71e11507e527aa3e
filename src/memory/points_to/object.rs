//! The nodes and the edges of the graph.

use crate::classfile::InsnId;
use crate::ir::{SymbolId, TypeKey, ValueId};
use crate::memory::domains::Traits;

/// The values of the body come first, with their own numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId(pub(super) u32);

impl ObjectId {
    pub const NULL: Self = Self(ValueId::NULL.0 as u32);
    pub const GLOBAL: Self = Self(ValueId::GLOBAL.0 as u32);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl From<ValueId> for ObjectId {
    fn from(value: ValueId) -> Self {
        Self(value.0.into())
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Object {
    pub type_key: TypeKey,
    /// Where it is made; none for what exists on entry.
    pub at: Option<InsnId>,
    /// Its type holds no other object of the program.
    pub is_plain: bool,
    /// It is a link of a chain that grows by one with each trip of its loop.
    pub is_chained: bool,
    /// What its type and its origin show of it, and of what it came with.
    pub traits: Traits,
    pub contents: Traits,
    /// Whether any of its edges says that it is an alias, a view or a part.
    pub(super) is_alias: bool,
    /// The index of its newest edge, plus one.
    pub(super) last_edge: u32,
}

impl Object {
    /// Whether it is a string, a number or the like. Its type may not show that.
    pub fn is_slight(&self) -> bool {
        self.is_plain && !self.type_key.is_primitive_array()
    }
}

/// What the size of an object is to be worked out from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SizeSource {
    /// What a caller passes.
    Argument,
    Array,
    /// These three are in the callee's summary. Nothing holds the last after the call.
    Result,
    Filling,
    Temporary,
    Copy,
    Appended,
    /// The elements of a stream.
    Gathered,
    /// The least that a callee adds to a container.
    Growth,
    /// What the lambda that is this operand adds, over all its runs.
    Added(usize),
    /// What this lambda returns, through the callee that runs it.
    Returned(ValueId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    /// Two names for one object.
    Is,
    Holds,
    /// As `Holds`, and what is written to the one goes to the other.
    Views,
    /// It was read from a field of the other, or from deeper in it.
    PartOf,
    /// As `PartOf`, where the other is a container of like things.
    ElementOf,
    /// The reverse of those two.
    Has,
    /// It was in the other, which holds it no longer.
    TakenFrom,
}

impl Link {
    pub fn makes_alias(self) -> bool {
        !matches!(self, Self::Holds | Self::Has | Self::TakenFrom)
    }

    pub fn leads_to_whole(self) -> bool {
        matches!(self, Self::PartOf | Self::ElementOf | Self::TakenFrom)
    }
}

/// Whether an edge exists at some moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    Absent,
    /// Enough to rule a finding out.
    Possible,
    /// Enough to rest a finding on.
    Known,
}

/// Where in an object a store goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Unknown,
    Field(SymbolId),
    /// A new element, beside those that are there.
    Element,
    /// As `Element`, where the reference to it takes no new room.
    Cell,
    /// Many elements at once, so that to take out one changes little.
    Rows,
    /// Room for elements, which only trimming gives back.
    Capacity,
    /// Somewhere that emptying the object does not reach.
    Permanent,
}

impl Place {
    pub fn accumulates(self) -> bool {
        matches!(self, Self::Element | Self::Cell)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub from: ObjectId,
    pub to: ObjectId,
    pub link: Link,
    pub place: Place,
    /// The instruction that stores it; none if it holds from the start.
    pub at: Option<InsnId>,
    pub is_guess: bool,
    /// These two depend on the snapshot. The second is whether holding `from` may keep the bulk of
    /// `to` alive.
    pub certainty: Certainty,
    pub retains: bool,
    /// The index, plus one, of the edge before it from the same object.
    pub(super) previous: u32,
}

impl Edge {
    pub(super) fn new(from: impl Into<ObjectId>, link: Link, to: impl Into<ObjectId>) -> Self {
        Self {
            from: from.into(),
            to: to.into(),
            link,
            place: Place::Unknown,
            at: None,
            is_guess: false,
            certainty: Certainty::Known,
            retains: true,
            previous: 0,
        }
    }

    pub(super) fn stored(mut self, at: InsnId, place: Place) -> Self {
        (self.at, self.place) = (Some(at), place);
        self
    }

    pub(super) fn guessed_if(mut self, is_guess: bool) -> Self {
        if is_guess {
            (self.is_guess, self.certainty) = (true, Certainty::Possible);
        }
        self
    }

    pub fn is_known_hold(&self) -> bool {
        self.link == Link::Holds && self.certainty == Certainty::Known
    }
}
