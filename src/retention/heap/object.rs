//! The nodes and the edges of a method's graph of objects.

use super::observe::Depth;
use super::weigh::NESTED_WEIGHINGS;
use crate::classfile::InsnId;
use crate::retention::flags::{Operands, Traits};
use crate::retention::keys::TypeKey;
use crate::retention::sketch::ValueId;

/// A value of the sketch, or something that a callee made and put into one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId(pub u32);

impl ObjectId {
    pub const NULL: Self = Self(ValueId::NULL.0 as u32);
    pub const WORLD: Self = Self(ValueId::WORLD.0 as u32);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl From<ValueId> for ObjectId {
    fn from(value: ValueId) -> Self {
        Self(value.0.into())
    }
}

/// Who can reach an object once the method has returned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Holders(pub u16);

impl Holders {
    pub const RESULT: Self = Self(1 << 8);
    pub const WORLD: Self = Self(1 << 9);
    /// Everything that was there before the call.
    pub const OUTSIDE: Self = Self(Operands::ALL.0 as u16 | Self::WORLD.0);

    pub fn parameter(index: usize) -> Self {
        Self(Operands::only(index).0.into())
    }

    pub fn parameters(self) -> Operands {
        Operands(self.0 as u8)
    }

    pub fn include(self, any: Self) -> bool {
        self.0 & any.0 != 0
    }
}

/// How much of an object something else keeps alive, at the instruction being examined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Held {
    #[default]
    No,
    /// One instance, of the many that a loop may have made.
    One,
    All,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Object {
    pub type_key: TypeKey,
    /// Where it is made; none for what exists on entry.
    pub at: Option<InsnId>,
    pub is_plain: bool,
    /// It is a link of a chain that grows by one with each trip of its loop.
    pub is_chained: bool,
    pub traits: Traits,
    /// The traits of what was put into it.
    pub contents: Traits,
    /// Its own traits and those of all that it reaches.
    pub reach: Traits,
    pub surely_held: Holders,
    pub maybe_held: Holders,
    pub held: Held,
    pub(super) observed: Option<Depth>,
    /// The direction of the last sweep over the edges that read it.
    pub(super) read_in_sweep: u8,
    /// The weighings that last met it.
    pub(super) visits: [u32; NESTED_WEIGHINGS],
    /// Whether any of its edges says that it is an alias, a view or a part.
    pub(super) is_alias: bool,
    /// Indexes plus one, so that zero means none.
    pub(super) size: u32,
    pub(super) last_edge: u32,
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

/// Whether an edge exists at the instruction being examined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Absent,
    /// Enough to rule a finding out.
    Possible,
    /// Enough to rest a finding on.
    Evident,
}

/// Where in an object a store goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Unknown,
    /// By the field's symbol.
    Field(u32),
    /// A new element, beside those that are there.
    Element,
    /// As `Element`, where the reference to it takes no new room.
    Cell,
    /// Room for elements, which only trimming gives back.
    Capacity,
    /// Somewhere that emptying the object does not reach.
    Fixture,
}

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub from: ObjectId,
    pub to: ObjectId,
    pub link: Link,
    pub place: Place,
    /// The instruction that stores it; none if it holds from the start.
    pub at: Option<InsnId>,
    /// False for a guess about unknown code.
    pub is_sure: bool,
    /// Whether holding `from` may keep the bulk of `to` alive.
    pub retains: bool,
    pub standing: Standing,
    /// The index, plus one, of the edge before it from the same object.
    pub(super) previous: u32,
}

impl Edge {
    pub fn new(from: ObjectId, link: Link, to: ObjectId) -> Self {
        Self {
            from,
            to,
            link,
            place: Place::Unknown,
            at: None,
            is_sure: true,
            retains: true,
            standing: Standing::Evident,
            previous: 0,
        }
    }

    pub fn sure_if(self, is_sure: bool) -> Self {
        Self {
            is_sure,
            standing: if is_sure {
                Standing::Evident
            } else {
                Standing::Possible
            },
            ..self
        }
    }

    pub fn is_evident_hold(&self) -> bool {
        self.link == Link::Holds && self.standing == Standing::Evident
    }

    pub fn accumulates(&self) -> bool {
        matches!(self.place, Place::Element | Place::Cell)
    }

    pub fn makes_alias(&self) -> bool {
        matches!(
            self.link,
            Link::Is | Link::Views | Link::PartOf | Link::ElementOf
        )
    }

    pub fn leads_to_whole(&self) -> bool {
        matches!(self.link, Link::PartOf | Link::ElementOf | Link::TakenFrom)
    }
}
