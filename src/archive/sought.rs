//! Finds classes by the paths of their files, so that no other file need be read.
//! A path has slashes, and no `.class`.

use rustc_hash::FxHashMap;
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

/// Some internal names, each with a value.
pub struct Sought<'n, T>(FxHashMap<SimpleName, SmallVec<(&'n str, T), 1>>);

impl<'n, T> Sought<'n, T> {
    pub fn new(names: impl IntoIterator<Item = (&'n str, T)>) -> Self {
        let mut all = FxHashMap::<_, SmallVec<_, _>>::default();
        for (name, value) in names {
            let namesakes = all.entry(SimpleName::of(name)).or_default();
            namesakes.push((name, value));
        }
        Self(all)
    }

    pub fn has(&self, name: SimpleName) -> bool {
        self.0.contains_key(&name)
    }

    /// Those that a file may hold. It may lie below a prefix such as `BOOT-INF/classes`, or be
    /// given from within its package.
    pub fn fitting<'s>(&'s self, path: &'s str) -> impl Iterator<Item = &'s (&'n str, T)> {
        let ends_with = |long, short| endings(long).any(|it| it == short);
        let namesakes = self.0.get(&SimpleName::of(path)).into_iter().flatten();
        namesakes.filter(move |it| ends_with(path, it.0) || ends_with(it.0, path))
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
