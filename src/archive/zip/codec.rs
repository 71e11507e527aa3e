//! Inflating and deflating whole entries, with state that each thread reuses.

use std::cell::RefCell;

use libdeflater::{CompressionLvl, Compressor, Decompressor};
use rawzip::CompressionMethod;

use super::Entry;

thread_local! {
    static INFLATER: RefCell<Decompressor> = RefCell::default();
    /// Level 1 is 1.7 times as fast as the usual level 6, and only 3 to 5% larger.
    static DEFLATER: RefCell<Compressor> =
        RefCell::new(Compressor::new(CompressionLvl::new(1).expect("levels run from 0 to 12")));
}

/// New content for an entry, compressed by the method that the entry had.
pub struct Packed {
    pub(super) data: Vec<u8>,
    pub(super) size: u64,
    pub(super) crc: u32,
}

impl Packed {
    pub fn new(entry: &Entry, content: Vec<u8>) -> Self {
        let (size, crc) = (content.len() as u64, libdeflater::crc32(&content));
        let data = match entry.method {
            CompressionMethod::STORE => content,
            _ => deflate(&content),
        };
        Self { data, size, crc }
    }
}

/// None unless `data` inflates to exactly `size` bytes.
pub(super) fn inflate(data: &[u8], size: usize) -> Option<Vec<u8>> {
    let mut content = vec![0; size];
    let inflated =
        INFLATER.with_borrow_mut(|inflater| inflater.deflate_decompress(data, &mut content));
    (inflated == Ok(size)).then_some(content)
}

fn deflate(content: &[u8]) -> Vec<u8> {
    DEFLATER.with_borrow_mut(|deflater| {
        let mut data = vec![0; deflater.deflate_compress_bound(content.len())];
        let length = deflater
            .deflate_compress(content, &mut data)
            .expect("the bound suffices");
        // A batch of these waits to be written, so the spare room is given back.
        data[..length].to_vec()
    })
}
