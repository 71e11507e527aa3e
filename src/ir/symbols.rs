//! Numbers each distinct field and method that the program's code refers to.
//!
//! Which number a symbol gets depends on the threads' timing, so no result may depend on their order.
//! The symbols that one class is the first to mention are neighbours, which the cache rewards.

use std::sync::Mutex;

use rustc_hash::{FxBuildHasher, FxHashMap};
use xxhash_rust::xxh3::xxh3_64;

use super::{ClassKey, MemberKey, Operands, TypeKey};
use crate::classfile::{Kind, MemberRef, descriptor};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(Rust, packed(2))]
pub struct SymbolId(pub u32);

impl SymbolId {
    /// For a member that the first pass did not meet.
    const UNKNOWN: Self = Self(u32::MAX);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// How code uses a member.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    Field,
    Static,
    /// An instance method whose receiver's class is known, or does not matter.
    Exact,
    Virtual,
    /// A constructor reference: its receiver is also its result.
    Construct,
}

impl Usage {
    pub fn has_receiver(self) -> bool {
        matches!(self, Self::Exact | Self::Virtual | Self::Construct)
    }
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
    pub returns_nothing: bool,
    pub in_library: bool,
    /// Whether, by its names, it returns the rows of a query.
    pub is_finder: bool,
}

/// What the tables say of classes by their names.
#[derive(Clone, Debug, Default)]
pub struct Packages {
    /// Of the internal names of the libraries' classes.
    pub prefixes: Vec<String>,
    /// How the names of repositories end.
    pub repositories: Vec<String>,
}

const FINDER_VERBS: [&[u8]; 8] = [
    b"find", b"load", b"fetch", b"select", b"query", b"list", b"getAll", b"readAll",
];
const FINDER_RESULTS: [&[u8]; 4] = [
    b")Ljava/util/List;",
    b")Ljava/util/Set;",
    b")Ljava/util/Collection;",
    b")Ljava/lang/Iterable;",
];

impl Packages {
    pub fn contain(&self, class: &[u8]) -> bool {
        // The slash rules out most packages without a call of `memcmp`.
        let is_prefix = |package: &String| {
            class.get(package.len() - 1) == Some(&b'/') && class.starts_with(package.as_bytes())
        };
        class.starts_with(b"[") || self.prefixes.iter().any(is_prefix)
    }

    fn is_finder(
        &self,
        MemberRef {
            class,
            name,
            descriptor,
            ..
        }: MemberRef,
    ) -> bool {
        let has = |text, word: &[u8]| memchr::memmem::find(text, word).is_some();
        FINDER_RESULTS.iter().any(|it| descriptor.ends_with(it))
            && FINDER_VERBS.iter().any(|it| name.starts_with(it))
            && self.repositories.iter().any(|it| class.ends_with(it.as_bytes()))
            // These ask for only a few.
            && !["Top", "First", "Page", "Recent", "Latest"].iter().any(|it| has(name, it.as_bytes()))
            && !has(descriptor, b"Page")
    }
}

/// A symbol as one class spells it.
#[derive(Clone, Copy)]
pub struct Mention<'a> {
    member: MemberRef<'a>,
    owner: ClassKey,
    usage: Usage,
    /// These two are hashes.
    name: u64,
    descriptor: u64,
}

impl<'a> Mention<'a> {
    pub fn new(member: MemberRef<'a>, usage: Usage) -> Self {
        Self {
            member,
            owner: ClassKey::of(member.class),
            usage,
            name: xxh3_64(member.name),
            descriptor: xxh3_64(member.descriptor),
        }
    }

    /// A hash of all of it. In halves, so that the table of all symbols has no padding.
    fn key(&self) -> [u32; 2] {
        let key = self.name.rotate_left(21)
            ^ self.descriptor.rotate_left(42)
            ^ self.owner.0
            ^ self.usage as u64;
        [key as u32, (key >> 32) as u32]
    }

    fn describe(&self, libraries: &Packages) -> Symbol {
        let (member, owner, usage) = (self.member, self.owner, self.usage);
        let has_receiver = usage.has_receiver();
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
        // Kotlin's `f$default` is `f` with a mask of the missing arguments, and a null, at the end.
        let plain_name = member.name.strip_suffix(b"$default");
        if plain_name.is_some()
            && let Some(mask) = integers.indexes().next_back()
        {
            let own: Operands = (0..mask).collect();
            (references, integers) = (references & own, integers & own);
        }
        let parts = member.descriptor.split_at_checked(parameters_end);
        let (parameters, result) = parts.unwrap_or_default();
        Symbol {
            owner,
            name: MemberKey::of_hashes(plain_name.map_or(self.name, xxh3_64), xxh3_64(b"")),
            overload: MemberKey::of_hashes(self.name, xxh3_64(parameters)),
            signature: MemberKey::of_hashes(self.name, self.descriptor),
            result: match usage {
                Usage::Construct => TypeKey::of_class(owner),
                _ => TypeKey::of_descriptor(result),
            },
            references,
            integers,
            usage,
            is_constructor: member.name == b"<init>",
            returns_nothing: result == b"V",
            in_library: libraries.contain(member.class),
            is_finder: libraries.is_finder(member),
        }
    }
}

/// The number of each symbol.
#[derive(Default)]
pub struct Symbols(FxHashMap<[u32; 2], SymbolId>);

impl Symbols {
    pub fn find(&self, mention: &Mention) -> SymbolId {
        *self.0.get(&mention.key()).unwrap_or(&SymbolId::UNKNOWN)
    }
}

/// Hands out the numbers, to any thread.
pub struct Interner<'a> {
    symbols: Mutex<Symbols>,
    /// By number.
    described: Mutex<Vec<Symbol>>,
    libraries: &'a Packages,
}

/// About so many are new in each class.
const SYMBOLS_PER_CLASS: usize = 8;
const UNPOISONED: &str = "no thread panics while it holds the lock";

impl<'a> Interner<'a> {
    pub fn new(libraries: &'a Packages, class_count: usize) -> Self {
        // While a table grows, every other thread waits.
        let expected = class_count * SYMBOLS_PER_CLASS;
        Self {
            symbols: Mutex::new(Symbols(FxHashMap::with_capacity_and_hasher(
                expected,
                FxBuildHasher,
            ))),
            described: Mutex::new(Vec::with_capacity(2 * expected)),
            libraries,
        }
    }

    /// Takes a whole class at once, and describes its new symbols while no lock is held.
    pub fn intern(&self, mentions: &[Mention]) -> Vec<SymbolId> {
        let mut ids = Vec::with_capacity(mentions.len());
        let mut symbols = self.symbols.lock().expect(UNPOISONED);
        let first = symbols.0.len();
        ids.extend(mentions.iter().map(|mention| {
            let next = SymbolId(symbols.0.len() as u32);
            *symbols.0.entry(mention.key()).or_insert(next)
        }));
        let mut new = Vec::with_capacity(symbols.0.len() - first);
        drop(symbols);
        for (mention, id) in mentions.iter().zip(&ids) {
            if id.index() == first + new.len() {
                new.push(mention.describe(self.libraries));
            }
        }
        if let Some(&filler) = new.first() {
            let mut described = self.described.lock().expect(UNPOISONED);
            // Another thread may have taken lower numbers, and has yet to fill them in.
            let end = described.len().max(first + new.len());
            described.resize(end, filler);
            described[first..][..new.len()].copy_from_slice(&new);
        }
        ids
    }

    /// The numbers, and what is known of the symbol of each.
    pub fn finish(self) -> (Symbols, Vec<Symbol>) {
        let symbols = self.symbols.into_inner().expect(UNPOISONED);
        (symbols, self.described.into_inner().expect(UNPOISONED))
    }
}
