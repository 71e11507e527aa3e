//! Finds the modules whose hash is recorded, so that changing them would stop them from loading.
//!
//! `--hash-modules` records a module's hash not in the module itself but in one that it needs.
//! That one is sought among the inputs and, for an archive given directly, in the same folder.

use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::kind::{Kind, file_name, has_extension};
use super::tree::Archive;
use super::walk::kind_of;
use super::zip::Zip;
use super::{Location, plain_path};
use crate::classfile::{ClassFile, Module};

/// For each hashed module's name, where its hash is recorded.
#[derive(Default)]
pub struct Hashes(FxHashMap<Vec<u8>, Location>);

impl Hashes {
    pub fn add(&mut self, archive: &Archive) {
        self.record(hashed_names(&archive.zip), &archive.location);
        archive
            .nested
            .iter()
            .for_each(|(_, nested)| self.add(nested));
    }

    /// Adds the archives beside the file `real`. They are no input, so they need not be readable.
    pub fn add_neighbours(&mut self, archive: &Archive, real: &Path) {
        // No jar can record the hash of a module that needs nothing but the JDK's base.
        let needs_more = describe(&archive.zip, |module| module.requires.len() > 1);
        if !needs_more
            .is_some_and(|more| more || has_extension(real.as_os_str().as_encoded_bytes(), ".jmod"))
        {
            return;
        }
        let listing = real.parent().and_then(|folder| fs::read_dir(folder).ok());
        let mut paths: Vec<_> = listing
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
            .collect();
        paths.retain(|path| kind_of(path) == Kind::Archive && path.is_file());
        paths.sort();
        let read = |path: &PathBuf| Some(hashed_names(&Zip::open_file(path).ok()?));
        let names: Vec<_> = paths.par_iter().map(read).collect();
        for (path, names) in paths.into_iter().zip(names) {
            self.record(
                names.unwrap_or_default(),
                &Location::file(plain_path(&path)),
            );
        }
    }

    /// Where the hash of this archive's module is recorded, if anywhere.
    pub fn holder(&self, archive: &Archive) -> Option<Location> {
        if self.0.is_empty() {
            return None;
        }
        describe(&archive.zip, |module| self.0.get(module.name).cloned())?
    }

    fn record(&mut self, names: Vec<Vec<u8>>, holder: &Location) {
        self.0
            .extend(names.into_iter().map(|name| (name, holder.clone())));
    }
}

fn hashed_names(zip: &Zip) -> Vec<Vec<u8>> {
    describe(zip, |module| {
        module.hashed.into_iter().map(Vec::from).collect()
    })
    .unwrap_or_default()
}

/// A multi-release jar may have several descriptors. The one at the top, if any, has the hashes.
fn describe<T>(zip: &Zip, view: impl FnOnce(Module) -> T) -> Option<T> {
    let descriptors = zip
        .entries()
        .iter()
        .filter(|entry| file_name(zip.name(entry)) == b"module-info.class");
    let entry = descriptors.min_by_key(|entry| zip.name(entry).len())?;
    let bytes = zip.read(entry).ok()?;
    let class = ClassFile::parse(&bytes).ok()?;
    class.module().ok().map(view)
}
