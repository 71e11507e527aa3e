//! A dump's bytes in order, inflated if need be, through one small buffer.

use std::io::{ErrorKind, Read, Seek};

use flate2::read::MultiGzDecoder;

use super::Fault;

/// The most that one `take` can ask for. A symbol is 64 KiB at most, an instance a few more.
const WINDOW: usize = 1 << 20;

pub struct Stream<'a> {
    source: Box<dyn Read + 'a>,
    buffer: Box<[u8]>,
    start: usize,
    end: usize,
    /// The offset in the inflated dump of `buffer[0]`.
    base: u64,
}

impl<'a> Stream<'a> {
    /// Starts at the beginning of `source`, wherever it stands.
    pub fn new(source: &'a mut (impl Read + Seek)) -> Result<Self, Fault> {
        let mut magic = Vec::new();
        source.rewind()?;
        source.by_ref().take(2).read_to_end(&mut magic)?;
        source.rewind()?;
        // HotSpot compresses each megabyte as a gzip member of its own.
        let source: Box<dyn Read> = match magic[..] {
            [0x1f, 0x8b] => Box::new(MultiGzDecoder::new(source)),
            _ => Box::new(source),
        };
        Ok(Self {
            source,
            buffer: vec![0; WINDOW].into(),
            start: 0,
            end: 0,
            base: 0,
        })
    }

    pub fn offset(&self) -> u64 {
        self.base + self.start as u64
    }

    pub fn damaged(&self, cause: impl std::fmt::Display) -> Fault {
        Fault::Damaged(format!("{cause} near byte {}", self.offset()))
    }

    pub fn at_end(&mut self) -> Result<bool, Fault> {
        Ok(self.start == self.end && !self.refill()?)
    }

    #[inline]
    pub fn take(&mut self, length: usize) -> Result<&[u8], Fault> {
        if self.end - self.start < length {
            self.require(length)?;
        }
        self.start += length;
        Ok(&self.buffer[self.start - length..self.start])
    }

    /// A big-endian number of at most 8 bytes.
    #[inline]
    pub fn number(&mut self, width: usize) -> Result<u64, Fault> {
        self.take(width).map(big_endian)
    }

    #[inline]
    pub fn u8(&mut self) -> Result<u8, Fault> {
        Ok(self.take(1)?[0])
    }

    #[inline]
    pub fn u32(&mut self) -> Result<u32, Fault> {
        Ok(self.number(4)? as u32)
    }

    #[inline]
    pub fn skip(&mut self, mut length: u64) -> Result<(), Fault> {
        while length > 0 {
            length -= self.take(length.min(WINDOW as u64 / 16) as usize)?.len() as u64;
        }
        Ok(())
    }

    #[cold]
    fn require(&mut self, length: usize) -> Result<(), Fault> {
        if length > WINDOW {
            return Err(self.damaged(format_args!("a name or instance of {length} bytes")));
        }
        while self.end - self.start < length {
            if !self.refill()? {
                return Err(self.truncated());
            }
        }
        Ok(())
    }

    pub fn truncated(&self) -> Fault {
        Fault::Truncated(self.base + self.end as u64)
    }

    /// Whether any more bytes came.
    fn refill(&mut self) -> Result<bool, Fault> {
        if self.start > 0 {
            self.buffer.copy_within(self.start..self.end, 0);
            self.base += self.start as u64;
            self.end -= self.start;
            self.start = 0;
        }
        match self.source.read(&mut self.buffer[self.end..]) {
            Ok(count) => {
                self.end += count;
                Ok(count > 0)
            }
            Err(error) => Err(match error.kind() {
                ErrorKind::UnexpectedEof => self.truncated(),
                ErrorKind::InvalidInput | ErrorKind::InvalidData => self.damaged(error),
                _ => error.into(),
            }),
        }
    }
}

#[inline]
pub fn big_endian(bytes: &[u8]) -> u64 {
    if let Ok(long) = bytes.try_into() {
        u64::from_be_bytes(long)
    } else if let Ok(int) = bytes.try_into() {
        u32::from_be_bytes(int).into()
    } else {
        bytes.iter().fold(0, |n, &byte| n << 8 | u64::from(byte))
    }
}
