//! Finds out, as they are read, which inputs are only named like classes.

use std::collections::BTreeSet;
use std::sync::{MutexGuard, PoisonError};

use rustc_hash::FxHashSet;

use super::kind::CLASS_MAGIC;
use super::{ClassId, Inputs, Location};
use crate::classfile::ClassFile;

impl Inputs {
    /// Whether what is listed as a class is none, and nothing would load it as one.
    pub fn is_resource(&self, id: ClassId) -> bool {
        // A class may be cut off anywhere, even before its first byte.
        let starts_otherwise = |bytes: &[u8]| !bytes.iter().zip(CLASS_MAGIC).all(|(&a, b)| a == b);
        let sought = || self.lookalikes.sought.get_or_init(|| self.sought_paths());
        let is_resource = !self.is_given_directly(id)
            && self.read(id).is_ok_and(|bytes| starts_otherwise(&bytes))
            && !sought().contains(self.class_path(id).as_bytes());
        if is_resource {
            self.found_resources().insert(id);
        }
        is_resource
    }

    /// All resources with misleading names that have been met so far.
    pub fn resources(&self) -> Vec<Location> {
        let classes = self.found_resources();
        let classes = classes.iter().map(|&id| self.location(id));
        classes
            .chain(self.lookalikes.archives.iter().cloned())
            .collect()
    }

    /// How many classes there are, without those that have turned out to be resources.
    pub fn class_count(&self) -> usize {
        self.len() - self.found_resources().len()
    }

    /// Whether any of `count` classes from `first` on has not turned out to be a resource.
    pub(super) fn any_is_class(&self, first: ClassId, count: usize) -> bool {
        self.found_resources()
            .range(first..first.after(count))
            .count()
            < count
    }

    fn found_resources(&self) -> MutexGuard<'_, BTreeSet<ClassId>> {
        self.lookalikes
            .classes
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs on one thread: a worker that waited for others here might take up a task that waits for it.
    fn sought_paths(&self) -> FxHashSet<Vec<u8>> {
        let mut sought = FxHashSet::default();
        for id in self.ids() {
            let bytes = self.read(id).unwrap_or_default();
            let Ok(class) = ClassFile::parse(&bytes) else {
                continue;
            };
            // Beside the class itself, as below `WEB-INF/classes/`, or at the top of another input.
            let path = self.class_path(id).into_bytes();
            let root = path.strip_suffix(class.name).unwrap_or_default();
            for (_, name) in class.pool.classes() {
                sought.extend([[root, name].concat(), name.to_vec()]);
            }
        }
        sought
    }
}
