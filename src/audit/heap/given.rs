//! Finds the classes that a dump had loaded among the paths and the classpath, by their file names.
//! Nothing is read until it is asked for.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::archive::{ClassId, Inputs, Sought};
use crate::classfile::{ClassFile, text};
use crate::heap::Classes;

const MAX_SUPERTYPES: usize = 128;

pub struct GivenClasses<'g> {
    /// The paths, and then the classpath.
    pub all: [&'g Inputs; 2],
    /// Those that the JVM had loaded. The ids below are of these.
    pub loaded: Inputs,
    /// By class: its id among the paths, if it is there.
    origins: Vec<Option<ClassId>>,
    by_name: FxHashMap<&'g [u8], SmallVec<ClassId, 1>>,
}

impl<'g> GivenClasses<'g> {
    pub fn new(all: [&'g Inputs; 2], classes: &'g Classes) -> Self {
        let names: Vec<_> = classes.names().map(|it| (text(it), &**it)).collect();
        let sought = Sought::new(names.iter().map(|(name, symbol)| (&**name, *symbol)));
        let name_of = |inputs: &Inputs, id| {
            let path = inputs.class_path(id);
            let says_so = |symbol: &[u8]| {
                inputs
                    .read(id)
                    .is_ok_and(|it| ClassFile::parse(&it).is_ok_and(|it| it.name == symbol))
            };
            let mut fitting = sought.fitting(&path);
            Some(fitting.find(|it| it.0 == path || says_so(it.1))?.1)
        };
        let found = |(inputs, is_path): (&'g Inputs, bool)| {
            let named = inputs
                .par_ids()
                .filter_map(|id| Some((inputs, id, (name_of(inputs, id)?, is_path.then_some(id)))));
            named.collect::<Vec<_>>()
        };
        let found: Vec<_> = all.into_iter().zip([true, false]).flat_map(found).collect();
        let mut by_name = FxHashMap::<_, SmallVec<_, _>>::default();
        for (&(.., (name, _)), id) in found.iter().zip(0..) {
            by_name.entry(name).or_default().push(ClassId(id));
        }
        Self {
            all,
            loaded: Inputs::selection(found.iter().map(|it| (it.0, it.1))),
            origins: found.into_iter().map(|(.., (_, origin))| origin).collect(),
            by_name,
        }
    }

    /// A multi-release jar has several.
    pub fn copies(&self, name: &[u8]) -> &[ClassId] {
        self.by_name.get(name).map_or(&[], |it| it)
    }

    /// None for a class of the classpath.
    pub fn in_paths(&self, id: ClassId) -> Option<ClassId> {
        self.origins[id.index()]
    }

    pub fn is_in_paths(&self, name: &[u8]) -> bool {
        self.copies(name)
            .iter()
            .any(|&it| self.in_paths(it).is_some())
    }

    pub fn with_copy<T>(&self, id: ClassId, look: impl FnOnce(&ClassFile) -> T) -> Option<T> {
        let bytes = self.loaded.read(id).ok()?;
        ClassFile::parse(&bytes).ok().map(|class| look(&class))
    }

    pub fn with_class<T>(&self, name: &[u8], look: impl FnOnce(&ClassFile) -> T) -> Option<T> {
        self.with_copy(*self.copies(name).first()?, look)
    }

    /// None if some supertype of the class is not given, and may lead to `ancestor`.
    pub fn is_subtype(&self, class: &[u8], ancestor: &[u8]) -> Option<bool> {
        let (mut met, mut is_complete) = (vec![class.to_vec()], true);
        for next in 0..MAX_SUPERTYPES {
            let supertypes = |it: &ClassFile| -> Vec<_> {
                (it.superclass.iter().chain(&it.interfaces))
                    .map(|it| it.to_vec())
                    .collect()
            };
            match met.get(next) {
                None => return is_complete.then_some(false),
                Some(name) if name == ancestor => return Some(true),
                Some(name) if name == b"java/lang/Object" => {}
                Some(name) => match self.with_class(name, supertypes) {
                    Some(more) => met.extend(more),
                    None => is_complete = false,
                },
            }
        }
        None
    }
}
