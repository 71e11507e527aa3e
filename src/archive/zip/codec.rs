//! Inflating and deflating whole entries, with state that one thread reuses.

use std::cell::Cell;
use std::io::{self, Read};

use libdeflater::{CompressionLvl, Compressor, Decompressor};
use rawzip::CompressionMethod;

use super::Entry;

/// Scratch space for reading and writing entries.
#[derive(Default)]
pub struct Buffers {
    content: Vec<u8>,
    inflater: Option<Decompressor>,
    deflater: Option<Compressor>,
}

/// New content for an entry, compressed by the method that the entry had.
pub struct Packed {
    pub(super) data: Vec<u8>,
    pub(super) size: u64,
    pub(super) crc: u32,
}

thread_local! {
    static SPARE: Cell<Buffers> = Cell::default();
}

impl Buffers {
    /// Lends this thread's buffers, or new ones while those are out.
    pub fn with<T>(work: impl FnOnce(&mut Self) -> T) -> T {
        let mut buffers = SPARE.take();
        let result = work(&mut buffers);
        SPARE.set(buffers);
        result
    }

    pub(in crate::archive) fn fill(
        &mut self,
        mut source: impl Read,
        size: usize,
    ) -> io::Result<&[u8]> {
        self.content.resize(size, 0);
        source.read_exact(&mut self.content)?;
        Ok(&self.content)
    }

    pub(super) fn inflate(&mut self, data: &[u8], size: usize) -> Option<&[u8]> {
        if self.content.len() < size {
            self.content = vec![0; size.next_power_of_two()];
        }
        let content = &mut self.content[..size];
        let inflated = self
            .inflater
            .get_or_insert_default()
            .deflate_decompress(data, content);
        (inflated == Ok(size)).then_some(content)
    }

    pub(in crate::archive) fn pack(&mut self, entry: &Entry, content: Vec<u8>) -> Packed {
        let (size, crc) = (content.len() as u64, libdeflater::crc32(&content));
        let data = match entry.method {
            CompressionMethod::STORE => content,
            _ => self.deflate(&content),
        };
        Packed { data, size, crc }
    }

    fn deflate(&mut self, content: &[u8]) -> Vec<u8> {
        // Level 1 is 1.7 times as fast as the usual level 6, and only 3 to 5% larger.
        let level = CompressionLvl::new(1).expect("levels run from 0 to 12");
        let deflater = self.deflater.get_or_insert_with(|| Compressor::new(level));
        let mut data = vec![0; deflater.deflate_compress_bound(content.len())];
        let length = deflater
            .deflate_compress(content, &mut data)
            .expect("the bound suffices");
        data.truncate(length);
        data
    }
}
