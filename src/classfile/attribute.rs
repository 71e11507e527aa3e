//! Attribute lists (JVMS 4.7), walked in place.

use super::bytes::Reader;
use super::{Malformed, Pool, PoolIndex};

#[derive(Clone, Copy, Debug)]
pub struct Attribute<'a> {
    pub name: PoolIndex,
    pub contents: &'a [u8],
}

impl<'a> Attribute<'a> {
    #[inline]
    fn parse(reader: &mut Reader<'a>) -> Result<Self, Malformed> {
        let name = reader.index()?;
        let length = reader.u32()?;
        Ok(Self {
            name,
            contents: reader.take(length as usize)?,
        })
    }
}

/// A list whose lengths have been checked.
#[derive(Clone, Copy, Debug, Default)]
pub struct Attributes<'a>(&'a [u8]);

impl<'a> Attributes<'a> {
    #[inline]
    pub(super) fn parse(reader: &mut Reader<'a>) -> Result<Self, Malformed> {
        let count = reader.u16()?;
        let start = *reader;
        for _ in 0..count {
            Attribute::parse(reader)?;
        }
        Ok(Self(reader.since(start)))
    }

    pub fn iter(self) -> impl Iterator<Item = Attribute<'a>> {
        let mut reader = Reader(self.0);
        std::iter::from_fn(move || Attribute::parse(&mut reader).ok())
    }

    /// The contents of each attribute called `name`.
    pub fn named(self, pool: &Pool, name: &str) -> impl Iterator<Item = &'a [u8]> {
        self.iter()
            .filter(move |attribute| pool.utf8(attribute.name) == Ok(name.as_bytes()))
            .map(|attribute| attribute.contents)
    }

    /// The contents of the first attribute called `name`.
    pub fn find(self, pool: &Pool, name: &str) -> Option<&'a [u8]> {
        self.named(pool, name).next()
    }
}
