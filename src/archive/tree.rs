//! An archive with the classes and the archives within it.

use std::borrow::Cow;
use std::fs::File;
use std::sync::Arc;

use rayon::prelude::*;

use super::kind::{Kind, has_extension};
use super::limits::{self, Allowance, Budget};
use super::region::Region;
use super::zip::{Entry, Zip};
use super::{Cause, Location, Problem};

/// Its classes are numbered in order: its own first, then those of each nested archive.
pub struct Archive {
    pub location: Location,
    pub zip: Zip,
    /// Indexes of the entries that are classes, ascending.
    pub classes: Vec<usize>,
    /// The nested archives that hold classes, by ascending entry index.
    pub nested: Vec<(usize, Arc<Archive>)>,
    /// How many classes it holds at any depth.
    pub class_count: usize,
    /// What could not be listed, at any depth.
    pub problems: Vec<Problem>,
}

impl Archive {
    pub fn open(location: Location, file: &File, memory: &Allowance) -> Result<Self, Cause> {
        let region = Region::map(file)?;
        let budget = Budget::for_file(region.bytes().len() as u64);
        Self::list(location, region, &budget, memory)
    }

    fn list(
        location: Location,
        region: Region,
        budget: &Budget,
        memory: &Allowance,
    ) -> Result<Self, Cause> {
        let zip = Zip::open(region)?;
        let (mut classes, mut archives, mut problems) = (Vec::new(), Vec::new(), Vec::new());
        let mut inflated = 0;
        for (index, entry) in zip.entries().iter().enumerate() {
            let (members, limit) = match kind(&zip, entry) {
                Kind::Class => (&mut classes, limits::ENTRY_SIZE),
                Kind::Archive => (&mut archives, limits::NESTED_SIZE),
                Kind::Other => continue,
            };
            match limits::check_size(entry.size, limit) {
                Ok(()) => {
                    members.push(index);
                    inflated += entry.size;
                }
                Err(cause) => problems.push(location.entry(zip.name(entry)).problem(cause)),
            }
        }
        budget.spend(zip.entries().len(), archives.len(), inflated)?;

        let class_count = classes.len();
        let mut this = Self {
            location,
            zip,
            classes,
            nested: Vec::new(),
            class_count,
            problems,
        };
        let nested: Vec<_> = archives
            .par_iter()
            .map(|&index| this.list_nested(index, budget, memory))
            .collect();
        // Which entry met the limit depends on timing, so the whole file is refused.
        budget.check()?;
        for (index, nested) in archives.into_iter().zip(nested) {
            this.adopt(index, nested);
        }
        Ok(this)
    }

    fn list_nested(
        &self,
        index: usize,
        budget: &Budget,
        memory: &Allowance,
    ) -> Result<Self, Cause> {
        budget.check()?;
        if self.location.entries.len() + 1 == limits::NESTING {
            return Err(Cause::NestedTooDeep);
        }
        let region = self.zip.nested(&self.zip.entries()[index], memory)?;
        Self::list(self.locate(index), region, budget, memory)
    }

    fn adopt(&mut self, index: usize, nested: Result<Self, Cause>) {
        match nested {
            Ok(mut nested) => {
                self.problems.append(&mut nested.problems);
                self.class_count += nested.class_count;
                if nested.class_count > 0 {
                    self.nested.push((index, Arc::new(nested)));
                }
            }
            // A resource may be called anything, but a jar is meant to hold classes.
            Err(Cause::Foreign) if has_extension(self.name(index), ".zip") => {}
            Err(cause) => self.problems.push(self.locate(index).problem(cause)),
        }
    }

    pub fn name(&self, index: usize) -> &[u8] {
        self.zip.name(&self.zip.entries()[index])
    }

    pub fn locate(&self, index: usize) -> Location {
        self.location.entry(self.name(index))
    }

    pub fn read(&self, index: usize) -> Result<Cow<'_, [u8]>, Problem> {
        let content = self.zip.read(&self.zip.entries()[index]);
        content.map_err(|cause| self.locate(index).problem(cause))
    }
}

fn kind(zip: &Zip, entry: &Entry) -> Kind {
    let name = zip.name(entry);
    match name.strip_suffix(b"/") {
        // Java also loads `A.class` from `A.class/`, which obfuscators use to hide classes.
        Some(name) if entry.size > 0 && Kind::of(name) == Kind::Class => Kind::Class,
        _ => Kind::of(name),
    }
}
