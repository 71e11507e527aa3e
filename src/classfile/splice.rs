//! Writes a class by splicing new code into its bytes. Everything else is copied as it is.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::bytes::Put;
use super::class::HEADER;
use super::pool::{CLASS, UTF8};
use super::{ClassFile, Member, PoolIndex, Unencodable};

pub struct ClassEditor<'e, 'c> {
    pub class: &'e ClassFile<'c>,
    classes: OnceCell<FxHashMap<&'c [u8], PoolIndex>>,
    /// Names appended to the pool, each as a string and a class constant.
    added: Vec<&'c [u8]>,
    /// The old contents of a `Code` attribute, and the new, in the order of the methods.
    replaced: Vec<(&'c [u8], Vec<u8>)>,
    /// How many of `added` the replaced methods need.
    needed: usize,
}

impl<'e, 'c> ClassEditor<'e, 'c> {
    pub fn new(class: &'e ClassFile<'c>) -> Self {
        Self {
            class,
            classes: OnceCell::new(),
            added: Vec::new(),
            replaced: Vec::new(),
            needed: 0,
        }
    }

    fn added_index(&self, nth: usize) -> usize {
        self.class.pool.count() + 2 * nth + 1
    }

    pub(super) fn find_class(&self, name: &[u8]) -> Option<PoolIndex> {
        let original = self.classes.get_or_init(|| {
            let mut by_name = FxHashMap::with_capacity_and_hasher(
                self.class.pool.count() / 8,
                Default::default(),
            );
            by_name.extend(self.class.pool.classes().map(|(index, name)| (name, index)));
            by_name
        });
        original.get(name).copied().or_else(|| {
            let nth = self.added.iter().position(|&added| added == name)?;
            Some(PoolIndex(self.added_index(nth) as u16))
        })
    }

    pub(super) fn add_class(&mut self, name: &'c [u8]) -> Result<PoolIndex, Unencodable> {
        if let Some(index) = self.find_class(name) {
            return Ok(index);
        }
        let index = self.added_index(self.added.len());
        if index >= usize::from(u16::MAX) {
            return Err(Unencodable::PoolFull);
        }
        self.added.push(name);
        Ok(PoolIndex(index as u16))
    }

    /// Gives `method` new code. Methods must be replaced in their order.
    pub fn replace(&mut self, method: &Member<'c>, code: Vec<u8>) {
        self.replaced.extend(method.code.map(|old| (old, code)));
        self.needed = self.added.len();
    }

    /// Forgets the constants added since the last replacement.
    pub fn abandon(&mut self) {
        self.added.truncate(self.needed);
    }

    /// The edited class, or none if no method was replaced.
    pub fn finish(self) -> Option<Vec<u8>> {
        if self.replaced.is_empty() {
            return None;
        }
        let ClassFile { bytes, pool, .. } = self.class;
        let mut out = Vec::with_capacity(bytes.len() + bytes.len() / 8);
        out.extend_from_slice(&bytes[..HEADER]);
        out.u16((pool.count() + 2 * self.needed) as u16);
        out.extend_from_slice(pool.bytes);
        for (nth, name) in self.added[..self.needed].iter().enumerate() {
            out.push(UTF8);
            out.u16(name.len() as u16);
            out.extend_from_slice(name);
            out.push(CLASS);
            out.u16(self.added_index(nth) as u16 - 1);
        }
        let mut copied = bytes.len() - self.class.after_pool().len();
        for (old, new) in &self.replaced {
            let start = old.as_ptr().addr() - bytes.as_ptr().addr();
            let length_field = start - 4;
            out.extend_from_slice(&bytes[copied..length_field]);
            out.sized(|out| out.extend_from_slice(new));
            copied = start + old.len();
        }
        out.extend_from_slice(&bytes[copied..]);
        Some(out)
    }
}
