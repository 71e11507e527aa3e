//! The classes of the program and of the tables: who extends whom, and what follows for instances.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::outline::Outline;
use crate::retention::flags::Traits;
use crate::retention::keys::{ClassKey, TypeKey};
use crate::retention::sketch::Lambda;
use crate::retention::summary::Library;

/// Through how many fields a type alone suggests that an instance holds a resource. Without a limit
/// nearly every class of a large program would. What a method makes itself counts at any depth.
const FIELD_DEPTH: usize = 2;

/// No real class has more supertypes. The limit keeps a made-up hierarchy from being quadratic.
const MAX_ANCESTORS: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TypeId(u32);

pub struct Type {
    pub key: ClassKey,
    /// The classes of this name, as indexes of outlines. A multi-release jar has several.
    pub definitions: SmallVec<[u32; 2]>,
    pub subtypes: Vec<TypeId>,
    /// The lambdas that implement it.
    pub lambdas: Vec<Lambda>,
    /// Whether the tables list it, so that it is no gap in what is known.
    pub is_listed: bool,
    supertypes: SmallVec<[TypeId; 4]>,
    ancestors: OnceLock<Box<[TypeId]>>,
}

#[derive(Default)]
pub struct Hierarchy {
    ids: FxHashMap<ClassKey, TypeId>,
    types: Vec<Type>,
}

impl std::ops::Index<TypeId> for Hierarchy {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        &self.types[id.0 as usize]
    }
}

impl Hierarchy {
    const OBJECT: TypeId = TypeId(0);

    pub fn new(outlines: &[Option<Outline>], library: &Library) -> Self {
        let mut hierarchy = Self::default();
        hierarchy.ids.reserve(outlines.len());
        hierarchy.types.reserve(outlines.len());
        hierarchy.add(ClassKey::of(b"java/lang/Object")).is_listed = true;
        for (outline, index) in outlines.iter().zip(0..) {
            let Some(outline) = outline else { continue };
            hierarchy.add(outline.key).definitions.push(index);
            for &supertype in &outline.supertypes {
                hierarchy.extend(outline.key, supertype);
            }
            for &lambda in &outline.lambdas {
                hierarchy.add(lambda.interface).lambdas.push(lambda);
            }
        }
        for &(subtype, supertype) in &library.subtypes {
            hierarchy.extend(subtype, supertype);
            hierarchy.add(subtype).is_listed = true;
        }
        for key in library.classes() {
            hierarchy.add(key).is_listed = true;
        }
        hierarchy
    }

    fn id_of(&mut self, key: ClassKey) -> TypeId {
        *self.ids.entry(key).or_insert_with(|| {
            self.types.push(Type {
                key,
                definitions: SmallVec::new(),
                subtypes: Vec::new(),
                lambdas: Vec::new(),
                is_listed: false,
                supertypes: SmallVec::new(),
                ancestors: OnceLock::new(),
            });
            TypeId(self.types.len() as u32 - 1)
        })
    }

    fn add(&mut self, key: ClassKey) -> &mut Type {
        let id = self.id_of(key);
        &mut self.types[id.0 as usize]
    }

    fn extend(&mut self, subtype: ClassKey, supertype: ClassKey) {
        let (subtype, supertype) = (self.id_of(subtype), self.id_of(supertype));
        let known = &mut self.types[subtype.0 as usize].supertypes;
        if known.len() < MAX_ANCESTORS && !known.contains(&supertype) {
            known.push(supertype);
            self.types[supertype.0 as usize].subtypes.push(subtype);
        }
    }

    pub fn find(&self, key: ClassKey) -> Option<TypeId> {
        self.ids.get(&key).copied()
    }

    /// The type, its superclasses, its interfaces from near to far, and `Object` last. A type that
    /// is not known has only the last.
    pub fn ancestors(&self, id: Option<TypeId>) -> &[TypeId] {
        let id = id.unwrap_or(Self::OBJECT);
        self[id].ancestors.get_or_init(|| {
            let is_new = |found: &[TypeId], next: TypeId| {
                next != Self::OBJECT && found.len() < MAX_ANCESTORS && !found.contains(&next)
            };
            let mut found = Vec::new();
            let mut next = Some(id);
            while let Some(class) = next.filter(|&class| is_new(&found, class)) {
                found.push(class);
                next = self[class].supertypes.first().copied();
            }
            let mut visited = 0;
            while let Some(&known) = found.get(visited) {
                visited += 1;
                for &supertype in &self[known].supertypes {
                    if is_new(&found, supertype) {
                        found.push(supertype);
                    }
                }
            }
            found.push(Self::OBJECT);
            found.into()
        })
    }

    /// The traits of every type that has any.
    pub fn traits(&self, outlines: &[Option<Outline>], library: &Library) -> TypeTraits {
        let mut holders: FxHashMap<TypeKey, Vec<TypeId>> = FxHashMap::default();
        let mut pending: Vec<_> = library
            .types
            .iter()
            .map(|&(key, traits)| (self.ids[&key], traits))
            .collect();
        for outline in outlines.iter().flatten() {
            let id = self.ids[&outline.key];
            pending.push((id, outline.traits));
            for &field in &outline.field_types {
                holders.entry(field).or_default().push(id);
            }
        }
        // What the tables say of a type outranks what its supertypes and its fields suggest.
        let mut traits = vec![Traits::empty(); self.types.len()];
        let mut denied = traits.clone();
        for &(id, given) in &pending {
            if given.contains(Traits::PLAIN) {
                denied[id.0 as usize] |= Traits::KEPT;
            } else if given.contains(Traits::IN_MEMORY) {
                denied[id.0 as usize] |= Traits::POSSIBLE_RESOURCE;
            }
        }
        for _ in 0..=FIELD_DEPTH {
            let mut holding = Vec::new();
            while let Some((id, given)) = pending.pop() {
                let new = given - traits[id.0 as usize] - denied[id.0 as usize];
                if new.is_empty() {
                    continue;
                }
                traits[id.0 as usize] |= new;
                pending.extend(self[id].subtypes.iter().map(|&subtype| (subtype, new)));
                if new.intersects(Traits::KEPT) {
                    holding.extend(
                        holders
                            .remove(&TypeKey::of_class(self[id].key))
                            .unwrap_or_default(),
                    );
                }
            }
            pending.extend(
                holding
                    .into_iter()
                    .map(|holder| (holder, Traits::POSSIBLE_RESOURCE)),
            );
        }
        let mut by_key = FxHashMap::<_, Traits>::default();
        for (known, traits) in self
            .types
            .iter()
            .zip(traits)
            .filter(|(_, traits)| !traits.is_empty())
        {
            *by_key.entry(TypeKey::of_class(known.key)).or_default() |= traits;
        }
        TypeTraits(by_key)
    }
}

#[derive(Clone)]
pub struct TypeTraits(FxHashMap<TypeKey, Traits>);

impl TypeTraits {
    #[inline]
    pub fn of(&self, key: TypeKey) -> Traits {
        if !key.is_reference() || key.is_primitive_array() {
            return Traits::PLAIN;
        }
        let traits = self.0.get(&key.element()).copied().unwrap_or_default();
        match key.is_reference_array() {
            true if traits.intersects(Traits::KEPT) => Traits::POSSIBLE_RESOURCE,
            true => Traits::empty(),
            false => traits,
        }
    }
}
