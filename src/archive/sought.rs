//! Finds classes by the paths of their files, so that no other file need be read.
//! A path has slashes, and no `.class`.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_64;

/// The hash of a name without its package. A file shares it with its class, and with few others.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SimpleName(u64);

impl SimpleName {
    pub fn of(name: &str) -> Self {
        Self(xxh3_64(
            name.rsplit('/').next().unwrap_or_default().as_bytes(),
        ))
    }
}

/// Some internal names, each with a value. Nothing searches among those that share a simple name,
/// as an obfuscated library has thousands.
pub struct Sought<'n, T> {
    simple_names: FxHashSet<SimpleName>,
    by_name: FxHashMap<&'n str, T>,
    /// By what follows each slash of a name.
    by_ending: FxHashMap<&'n str, SmallVec<&'n str, 1>>,
}

impl<'n, T: Copy> Sought<'n, T> {
    pub fn new(names: impl IntoIterator<Item = (&'n str, T)>) -> Self {
        let mut by_name = FxHashMap::default();
        let mut by_ending = FxHashMap::<_, SmallVec<_, _>>::default();
        for (name, value) in names {
            by_name.insert(name, value);
            for ending in endings(name).skip(1) {
                by_ending.entry(ending).or_default().push(name);
            }
        }
        Self {
            simple_names: by_name.keys().map(|it| SimpleName::of(it)).collect(),
            by_name,
            by_ending,
        }
    }

    pub fn has(&self, name: SimpleName) -> bool {
        self.simple_names.contains(&name)
    }

    /// Those that a file may hold. It may be given from within its package, or lie below a prefix
    /// such as `BOOT-INF/classes`.
    pub fn fitting<'s>(&'s self, path: &'s str) -> impl Iterator<Item = (&'s str, T)> {
        let longer = self.by_ending.get(path).into_iter().flatten().copied();
        (longer.chain(endings(path))).filter_map(|name| Some((name, *self.by_name.get(name)?)))
    }
}

/// The path itself, and what follows each of its slashes.
pub fn endings(path: &str) -> impl Iterator<Item = &str> {
    let after_slashes = path.match_indices('/').map(|it| &path[it.0 + 1..]);
    std::iter::once(path).chain(after_slashes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_fits_a_name_by_whole_segments() {
        let sought = Sought::new([("com/acme/Job", 1), ("org/acme/Job", 2), ("Job", 3)]);
        let fitting = |path| Vec::from_iter(sought.fitting(path).map(|it| it.1));
        assert_eq!(fitting("BOOT-INF/classes/com/acme/Job"), [1, 3]);
        assert_eq!(fitting("acme/Job"), [1, 2, 3]);
        assert_eq!(fitting("telecom/acme/Job"), [3]);
        assert_eq!(fitting("com/acme/BatchJob"), [0; 0]);
    }
}
