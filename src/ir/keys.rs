//! Names reduced to numbers, so that no class need stay in memory after the first pass.

use xxhash_rust::{const_xxh3, xxh3::xxh3_64};

use crate::classfile::descriptor;

/// A class, by the hash of its internal name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClassKey(pub u64);

impl ClassKey {
    pub fn of(internal_name: &[u8]) -> Self {
        Self(xxh3_64(internal_name))
    }
}

/// The hash of a member's name, alone or with some of its descriptor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MemberKey(pub u32);

impl MemberKey {
    pub fn of(name: &[u8], descriptor: &[u8]) -> Self {
        Self::of_hashes(xxh3_64(name), xxh3_64(descriptor))
    }

    /// From the `xxh3_64` of each.
    pub fn of_hashes(name: u64, descriptor: u64) -> Self {
        Self((name ^ descriptor >> 32) as u32)
    }
}

/// The static type of a value, in four bytes. Two classes may share a key, though hardly ever;
/// they then share their traits, which errs towards keeping a value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(Rust, packed(2))]
pub struct TypeKey(pub u32);

impl TypeKey {
    /// The top two bits give the sort. The rest is a class's hash or a primitive's descriptor.
    const PAYLOAD: u32 = u32::MAX >> 2;
    const PRIMITIVE_ARRAY: u32 = 1 << 30;
    const CLASS: u32 = 2 << 30;
    const REFERENCE_ARRAY: u32 = 3 << 30;

    /// Any primitive, and `void`.
    pub const PRIMITIVE: Self = Self(0);
    /// A reference of which no more is known.
    pub const REFERENCE: Self = Self(Self::CLASS);

    pub const OBJECT: Self = Self::named("java/lang/Object");
    pub const STRING: Self = Self::named("java/lang/String");

    /// For a constant.
    pub const fn named(class: &str) -> Self {
        Self::of_class(ClassKey(const_xxh3::xxh3_64(class.as_bytes())))
    }

    pub const fn of_class(key: ClassKey) -> Self {
        Self(Self::CLASS | key.0 as u32 & Self::PAYLOAD)
    }

    /// From a class constant: an internal name, or the descriptor of an array.
    pub fn of_name(name: &[u8]) -> Self {
        match name.first() {
            Some(b'[') => Self::of_descriptor(name),
            _ => Self::of_class(ClassKey::of(name)),
        }
    }

    pub fn of_descriptor(field: &[u8]) -> Self {
        let dimensions = field.iter().take_while(|&&byte| byte == b'[').count();
        let element = &field[dimensions..];
        match (dimensions, descriptor::class_name(element), element) {
            (0, None, _) => Self::PRIMITIVE,
            (0, Some(name), _) => Self::of_class(ClassKey::of(name)),
            (1, Some(name), _) => Self::of_class(ClassKey::of(name)).array(),
            (1, None, &[primitive]) => Self::primitive_array(primitive),
            _ => Self::REFERENCE.array(),
        }
    }

    pub fn primitive_array(element: u8) -> Self {
        Self(Self::PRIMITIVE_ARRAY | u32::from(element))
    }

    /// An array of this reference type.
    pub fn array(self) -> Self {
        let is_class = self.0 & !Self::PAYLOAD == Self::CLASS;
        Self(Self::REFERENCE_ARRAY | if is_class { self.0 } else { 0 })
    }

    /// The class of a reference array's elements; otherwise the type itself.
    pub fn element(self) -> Self {
        match self.is_reference_array() {
            true => Self(Self::CLASS | self.0 & Self::PAYLOAD),
            false => self,
        }
    }

    pub fn is_object(self) -> bool {
        self == Self::OBJECT
    }

    pub fn is_string(self) -> bool {
        self == Self::STRING
    }

    pub fn is_reference(self) -> bool {
        self != Self::PRIMITIVE
    }

    pub fn is_primitive_array(self) -> bool {
        self.0 & !Self::PAYLOAD == Self::PRIMITIVE_ARRAY
    }

    pub fn is_reference_array(self) -> bool {
        self.0 & !Self::PAYLOAD == Self::REFERENCE_ARRAY
    }

    /// The bytes that one element of an array takes, with compressed references.
    pub fn element_bytes(self) -> f64 {
        match self.0 as u8 {
            _ if !self.is_primitive_array() => 4.0,
            b'J' | b'D' => 8.0,
            b'I' | b'F' => 4.0,
            b'C' | b'S' => 2.0,
            _ => 1.0,
        }
    }
}
