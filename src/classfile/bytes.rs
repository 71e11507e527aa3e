//! Big-endian reading and writing.

use super::{Malformed, PoolIndex, Unencodable};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    #[inline]
    pub fn take(&mut self, length: usize) -> Result<&'a [u8], Malformed> {
        self.0.split_off(..length).ok_or(Malformed::Truncated)
    }

    #[inline]
    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], Malformed> {
        let (head, rest) = self.0.split_first_chunk().ok_or(Malformed::Truncated)?;
        self.0 = rest;
        Ok(*head)
    }

    #[inline]
    pub fn u8(&mut self) -> Result<u8, Malformed> {
        self.array().map(u8::from_be_bytes)
    }

    #[inline]
    pub fn u16(&mut self) -> Result<u16, Malformed> {
        self.array().map(u16::from_be_bytes)
    }

    #[inline]
    pub fn i16(&mut self) -> Result<i16, Malformed> {
        self.array().map(i16::from_be_bytes)
    }

    #[inline]
    pub fn u32(&mut self) -> Result<u32, Malformed> {
        self.array().map(u32::from_be_bytes)
    }

    #[inline]
    pub fn i32(&mut self) -> Result<i32, Malformed> {
        self.array().map(i32::from_be_bytes)
    }

    #[inline]
    pub fn index(&mut self) -> Result<PoolIndex, Malformed> {
        self.u16().map(PoolIndex)
    }

    /// A 16-bit count, and that many items.
    #[inline]
    pub fn list<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<T, Malformed>,
    ) -> Result<Vec<T>, Malformed> {
        let count = usize::from(self.u16()?);
        let mut items = Vec::with_capacity(count.min(self.0.len()));
        for _ in 0..count {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// What has been read since the reader stood at `start`.
    pub fn since(&self, start: Self) -> &'a [u8] {
        &start.0[..start.0.len() - self.0.len()]
    }
}

pub(super) trait Put {
    fn u16(&mut self, value: u16);
    fn i32(&mut self, value: i32);
    fn count(&mut self, count: usize) -> Result<(), Unencodable>;
    /// Writes what `contents` writes, after its 32-bit length.
    fn sized<T>(&mut self, contents: impl FnOnce(&mut Self) -> T) -> T;
}

impl Put for Vec<u8> {
    fn u16(&mut self, value: u16) {
        self.extend_from_slice(&value.to_be_bytes());
    }

    fn i32(&mut self, value: i32) {
        self.extend_from_slice(&value.to_be_bytes());
    }

    fn count(&mut self, count: usize) -> Result<(), Unencodable> {
        self.u16(count.try_into().map_err(|_| Unencodable::TableTooLong)?);
        Ok(())
    }

    fn sized<T>(&mut self, contents: impl FnOnce(&mut Self) -> T) -> T {
        self.i32(0);
        let start = self.len();
        let result = contents(self);
        let length = (self.len() - start) as u32;
        self[start - 4..start].copy_from_slice(&length.to_be_bytes());
        result
    }
}
