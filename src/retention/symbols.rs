//! Numbers each distinct field and method that the program's code refers to.
//!
//! Which number a symbol gets depends on the threads' timing, so no result may depend on their order.

use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::flags::Operands;
use super::keys::{ClassKey, MemberKey, TypeKey};
use crate::classfile::{Kind, MemberRef, descriptor};

/// Enough that threads seldom meet.
const SHARDS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SymbolId(pub u32);

/// How code uses a member.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    Field,
    Static,
    /// An instance method whose receiver's class is known, or does not matter.
    Exact,
    Virtual,
}

/// What linking needs to know of a reference to a member.
#[derive(Clone, Copy, Debug)]
pub struct Symbol {
    pub owner: ClassKey,
    pub name: MemberKey,
    /// The name and the parameters, as the tables give them.
    pub overload: MemberKey,
    /// The name and the whole descriptor.
    pub signature: MemberKey,
    /// The type of the result, or of the field.
    pub result: TypeKey,
    pub references: Operands,
    pub integers: Operands,
    pub usage: Usage,
    pub is_constructor: bool,
    pub in_library: bool,
}

impl Symbol {
    pub fn has_receiver(&self) -> bool {
        matches!(self.usage, Usage::Exact | Usage::Virtual)
    }
}

/// The packages whose classes the tables describe, as prefixes of internal names.
#[derive(Clone, Debug, Default)]
pub struct Packages(pub Vec<String>);

impl Packages {
    pub fn contain(&self, class: &[u8]) -> bool {
        let is_prefix = |package: &String| class.starts_with(package.as_bytes());
        class.starts_with(b"[") || self.0.iter().any(is_prefix)
    }
}

#[derive(Default)]
#[repr(align(128))]
struct Shard {
    ids: FxHashMap<u64, u32>,
    symbols: Vec<Symbol>,
}

/// The symbols by shard.
pub struct Described(Vec<Vec<Symbol>>);

impl Described {
    /// One more than the highest id. Some ids below it have no symbol.
    pub fn id_limit(&self) -> usize {
        self.0.iter().map(Vec::len).max().unwrap_or(0) * SHARDS
    }

    pub fn get(&self, id: SymbolId) -> Option<&Symbol> {
        self.0[id.0 as usize % SHARDS].get(id.0 as usize / SHARDS)
    }
}

pub struct Symbols {
    shards: Vec<Mutex<Shard>>,
    libraries: Packages,
}

impl Symbols {
    pub fn new(libraries: Packages) -> Self {
        let shards = (0..SHARDS).map(|_| Mutex::default()).collect();
        Self { shards, libraries }
    }

    pub fn intern(&self, member: MemberRef, usage: Usage) -> SymbolId {
        let owner = ClassKey::of(member.class);
        let key = xxh3_64_with_seed(member.name, owner.0 ^ usage as u64);
        let key = xxh3_64_with_seed(member.descriptor, key);
        let home = (key >> 32) as usize % SHARDS;
        let mut shard = self.shards[home]
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let Shard { ids, symbols } = &mut *shard;
        let next = (ids.len() * SHARDS + home) as u32;
        SymbolId(*ids.entry(key).or_insert_with(|| {
            symbols.push(self.describe(member, owner, usage));
            next
        }))
    }

    /// Takes out what is known of each symbol. Ids stay valid.
    pub fn drain(&mut self) -> Described {
        let shards = self
            .shards
            .iter_mut()
            .map(|shard| shard.get_mut().unwrap_or_else(PoisonError::into_inner));
        Described(
            shards
                .map(|shard| std::mem::take(&mut shard.symbols))
                .collect(),
        )
    }

    fn describe(&self, member: MemberRef, owner: ClassKey, usage: Usage) -> Symbol {
        let has_receiver = matches!(usage, Usage::Exact | Usage::Virtual);
        let mut references = Operands(has_receiver.into());
        let mut integers = Operands::NONE;
        let mut parameters_end = 0;
        if usage != Usage::Field {
            parameters_end = 2;
            for (index, parameter) in descriptor::parameters(member.descriptor).enumerate() {
                let operand = Operands::only(index + usize::from(has_receiver));
                match Kind::of(parameter) {
                    Some(Kind::Reference) => references |= operand,
                    Some(Kind::Int | Kind::Long) => integers |= operand,
                    _ => {}
                }
                parameters_end += parameter.len();
            }
        }
        let (parameters, result) = member
            .descriptor
            .split_at_checked(parameters_end)
            .unwrap_or_default();
        Symbol {
            owner,
            name: MemberKey::of(member.name, b""),
            overload: MemberKey::of(member.name, parameters),
            signature: MemberKey::of(member.name, member.descriptor),
            result: TypeKey::of_descriptor(result),
            references,
            integers,
            usage,
            is_constructor: member.name == b"<init>",
            in_library: self.libraries.contain(member.class),
        }
    }
}
