//! Labels that an object may have. They join by union.

use bitflags::bitflags;

use crate::program::TypeFlags;

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Traits: u16 {
        /// Its collection has an effect: a finalizer runs, a logger forgets, native memory goes.
        const KEEP_ALIVE = TypeFlags::KEEP_ALIVE.bits();
        /// The same, until it is closed.
        const RESOURCE = TypeFlags::RESOURCE.bits();
        /// Its origin is unknown, and by its type it may be or hold one of those.
        const POSSIBLE_RESOURCE = TypeFlags::POSSIBLE_RESOURCE.bits();
        const WEAK_COLLECTION = TypeFlags::WEAK_COLLECTION.bits();
        /// A stream or builder over the heap: it never blocks, and grows when written to.
        const IN_MEMORY = TypeFlags::IN_MEMORY.bits();
        /// It was handed to a weak reference, a weak collection, a cleaner or native code.
        const OBSERVED = 1 << 8;
        /// Nobody saw it being made.
        const FOREIGN = 1 << 9;
        /// Something global may hold it too.
        const SHARED = 1 << 10;
        /// It was taken out of a queue or a collection.
        const ITEM = 1 << 11;
        /// It may have any size.
        const UNSIZED = 1 << 12;
        /// It is itself a map with weak keys and strong values.
        const WEAK_KEYS = TypeFlags::WEAK_KEYS.bits();
        /// It is or reads an input that is small by its nature, such as a command's output.
        const SMALL_INPUT = 1 << 5;
        /// It is or reads an input from a person or a peer.
        const CONVERSATION = 1 << 6;

        /// The program can notice its collection.
        const NOTICED = Self::KEEP_ALIVE.bits() | Self::OBSERVED.bits() | Self::RESOURCE.bits();
        /// It must not be collected early.
        const KEPT = Self::NOTICED.bits() | Self::POSSIBLE_RESOURCE.bits();
        /// Those that are flags of a type too.
        const OF_TYPES = 0b1_1111 | Self::WEAK_KEYS.bits();
        /// These pass to aliases and views, but not to holders.
        const OWN = Self::WEAK_KEYS.bits() | Self::SMALL_INPUT.bits() | Self::CONVERSATION.bits();
        /// The reasons for keeping it that end when it is closed.
        const OPEN = Self::RESOURCE.bits() | Self::POSSIBLE_RESOURCE.bits();
    }
}

impl Traits {
    /// What an instance of unknown origin has by its type.
    pub fn of_foreign(flags: TypeFlags) -> Self {
        Self::from_bits_truncate(flags.bits()) & Self::OF_TYPES
    }

    /// What every instance has by its type.
    pub fn of_type(flags: TypeFlags) -> Self {
        Self::of_foreign(flags) - Self::POSSIBLE_RESOURCE
    }

    /// These traits, or else none.
    pub fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::empty() }
    }
}
