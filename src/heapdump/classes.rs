//! What a dump tells about types: names and superclasses, but no interfaces.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Symbol;
use super::catalog::{Catalog, MAX_ANCESTORS};
use super::records::Id;

/// The class of an object.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum TypeId {
    Class(Id),
    /// An array of the primitive type with this letter.
    Primitives(u8),
    /// `java.lang.Class`, whose instances the dump lists as classes.
    Mirror,
}

pub struct Classes {
    names: FxHashMap<Id, Symbol>,
    parents: FxHashMap<Id, Id>,
    /// For each name, the classes that bear it: one for each loader.
    by_name: FxHashMap<Symbol, Vec<Id>>,
    /// Those with a field, a subclass or a superclass of their own, which no interface has.
    proper: FxHashSet<Id>,
}

const OBJECT: &[u8] = b"java/lang/Object";

impl Classes {
    pub(super) fn new(catalog: &Catalog) -> Self {
        let mut classes = Self {
            names: FxHashMap::default(),
            parents: FxHashMap::default(),
            by_name: FxHashMap::default(),
            proper: FxHashSet::default(),
        };
        for (&id, class) in &catalog.classes {
            let name = catalog.class_name(id);
            classes.by_name.entry(name.clone()).or_default().push(id);
            classes.names.insert(id, name);
            classes.parents.insert(id, class.parent);
            classes.proper.insert(class.parent);
            if !class.fields.is_empty() || *catalog.class_name(class.parent) != *OBJECT {
                classes.proper.insert(id);
            }
        }
        classes
    }

    /// As a class constant spells it: `java/lang/String`, `[B`.
    pub fn name(&self, class: TypeId) -> Symbol {
        match class {
            TypeId::Class(id) => self.names.get(&id).cloned().unwrap_or_default(),
            TypeId::Primitives(letter) => [b'[', letter].into(),
            TypeId::Mirror => (*b"java/lang/Class").into(),
        }
    }

    /// Those of all loaded classes.
    pub fn names(&self) -> impl Iterator<Item = &Symbol> {
        self.by_name.keys()
    }

    /// Whether a variable of type `declared` may hold an instance of the class named `actual`.
    /// True in doubt, so for any class where `declared` may be an interface.
    pub fn may_hold(&self, mut declared: &[u8], mut actual: &[u8]) -> bool {
        while let ([b'[', inner @ ..], [b'[', element @ ..]) = (declared, actual) {
            match (reference_name(inner), reference_name(element)) {
                (Some(inner), Some(element)) => (declared, actual) = (inner, element),
                _ => return inner == element,
            }
        }
        if declared == actual || declared == OBJECT {
            return true;
        }
        if actual.starts_with(b"[") {
            return matches!(declared, b"java/lang/Cloneable" | b"java/io/Serializable");
        }
        let named = |name| self.by_name.get(name).into_iter().flatten();
        let may_be_interface = named(declared).any(|id| !self.proper.contains(id));
        !declared.starts_with(b"[")
            && (may_be_interface || named(actual).any(|&id| self.descends(id, declared)))
    }

    fn descends(&self, class: Id, ancestor: &[u8]) -> bool {
        std::iter::successors(Some(&class), |class| self.parents.get(class))
            .take(MAX_ANCESTORS)
            .any(|class| {
                self.names
                    .get(class)
                    .is_some_and(|name| **name == *ancestor)
            })
    }
}

/// The class that a descriptor names, unless it is primitive.
fn reference_name(descriptor: &[u8]) -> Option<&[u8]> {
    match descriptor {
        [b'L', name @ .., b';'] => Some(name),
        [b'[', ..] => Some(descriptor),
        _ => None,
    }
}
