//! The built-in tables and the configuration's, indexed for linking.

use bitflags::bitflags;
use memchr::memmem::Finder;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::config::{Methods, Name, Tables};
use crate::ir::{ClassKey, MemberKey, Packages, Symbol};

const BUILT_IN: [&str; 6] = [
    include_str!("../../rules/tables/holders.toml"),
    include_str!("../../rules/tables/types.toml"),
    include_str!("../../rules/tables/sizes.toml"),
    include_str!("../../rules/tables/hazards.toml"),
    include_str!("../../rules/tables/keep-alive.toml"),
    include_str!("../../rules/tables/third-party.toml"),
];

bitflags! {
    /// The tables that list a method. `docs/retention.md` says what each key means.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Behaviour: u64 {
        const WAITS = 1;
        const TAKES = 1 << 1;
        const BLOCKS = 1 << 2;
        const COLLECTS = 1 << 3;
        const POLLS = 1 << 4;
        const READS_ALL = 1 << 5;
        const PUMPS = 1 << 6;
        const INPUT_LENGTH = 1 << 7;
        const MEASURES = 1 << 8;
        const PRESIZED = 1 << 9;
        const PRESIZED_LAZILY = 1 << 10;
        const PRESIZED_AREA = 1 << 11;
        const OBSERVES = 1 << 12;
        const OPENS = 1 << 13;
        const CLOSES = 1 << 14;
        const STREAMS = 1 << 15;

        const INSPECTS = 1 << 16;
        const PASSES = 1 << 17;
        const COPIES = 1 << 18;
        const WRAPS = 1 << 19;
        const VIEWS = 1 << 20;
        const STORES = 1 << 21;
        const APPENDS = 1 << 22;
        const GETS = 1 << 23;
        const REMOVES = 1 << 24;
        const CLEARS = 1 << 25;
        const ESCAPES = 1 << 26;
        const TRIMS = 1 << 27;
        const TRANSFERS = 1 << 28;
        const GATHERS = 1 << 29;
        const RECALLS = 1 << 30;
        /// Those that say what becomes of the operands. Only the nearest entry gives them.
        const HOLDING = 0xFFFF << 16;

        const CALLS_BACK = 1 << 32;
        const SPELLS = 1 << 33;
        const REDUCES = 1 << 34;
        const NARROWS = 1 << 35;
        const COMPUTES = 1 << 36;
        const FINDS_FIELD = 1 << 37;
        const FETCHES = 1 << 38;
        const MAY_REMOVE = 1 << 39;
        /// These matter only to the uses of a field.
        const FOR_FIELDS = 0b1111 << 36;

        const IDLES = 1 << 40;
        const TIMED = 1 << 41;
        const BRIEF_UNIT = 1 << 42;
        const SMALL_INPUT = 1 << 43;
        const SETTING = 1 << 44;
        const UNFOLDS = 1 << 45;
        const RANGES = 1 << 46;
        const GENERATES = 1 << 47;
        const LIMITS = 1 << 48;
        const MAPS = 1 << 49;
        const SLICES = 1 << 50;
        const PEEKS = 1 << 51;
        const ASSOCIATES = 1 << 52;
        const CLEANS = 1 << 53;
        const SETS_PER_THREAD = 1 << 54;
        const WEAKENS_KEYS = 1 << 55;
        const DESERIALISES = 1 << 56;
        const CONVERSES = 1 << 57;
        const KEYS = 1 << 58;
        const UNPACKS = 1 << 59;
        const REQUESTS = 1 << 60;
        const REPEATS = 1 << 61;
        const APPLIES = 1 << 62;
        /// Those that can be said of a field.
        const OF_FIELDS = Self::BRIEF_UNIT.bits() | Self::CONVERSES.bits();
    }

    /// The tables that list a type.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct TypeFlags: u16 {
        const KEEP_ALIVE = 1;
        const RESOURCE = 1 << 1;
        const POSSIBLE_RESOURCE = 1 << 2;
        const WEAK_COLLECTION = 1 << 3;
        const IN_MEMORY = 1 << 4;
        const PLAIN = 1 << 5;
        const TRIVIAL = 1 << 6;
        const EMPTIED_ON_CLOSE = 1 << 7;
        const COMPRESSES = 1 << 8;
        const WEAK_KEYS = 1 << 13;
        const ATTACHMENT = 1 << 14;
        /// All its fields are numbers or strings, as those of settings are.
        const FLAT = 1 << 15;
        /// The first three: an instance may have to stay alive.
        const KEPT = 0b111;
    }
}

/// What the tables say of one method.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Model {
    pub behaviour: Behaviour,
    unit_bits: u32,
}

impl Model {
    /// The bytes for each unit, if it is presized.
    pub fn unit(self) -> f32 {
        f32::from_bits(self.unit_bits)
    }

    /// Adds what a less specific entry says, unless this one has said otherwise.
    pub fn inherit(mut self, mut general: Self) -> Self {
        if self.behaviour.intersects(Behaviour::HOLDING) {
            general.behaviour -= Behaviour::HOLDING;
        }
        if self.unit_bits == 0 {
            self.unit_bits = general.unit_bits;
        }
        self.behaviour |= general.behaviour;
        self
    }
}

#[derive(Default)]
struct ClassEntries {
    /// By a name, or by a name with parameters.
    named: FxHashMap<MemberKey, Model>,
    /// For `*`.
    all: Model,
}

#[derive(Default)]
pub struct Library {
    methods: FxHashMap<ClassKey, ClassEntries>,
    pub types: Vec<(ClassKey, TypeFlags)>,
    /// Pairs of a subtype and its supertype.
    pub subtypes: Vec<(ClassKey, ClassKey)>,
    pub packages: Packages,
    pub keep_annotations: Vec<Finder<'static>>,
}

impl Library {
    pub fn new(additions: &Tables) -> Self {
        let parse = |text: &&str| toml::from_str(text).expect("a test parses the built-in tables");
        let built_in: Vec<Tables> = BUILT_IN.par_iter().map(parse).collect();
        let mut library = Self::default();
        for tables in built_in.iter().chain([additions]) {
            library.add_methods(tables);
            library.add_types(tables);
        }
        library
    }

    /// Every class that has an entry of its own, or for a method.
    pub fn classes(&self) -> impl Iterator<Item = ClassKey> {
        (self.methods.keys().copied()).chain(self.types.iter().map(|it| it.0))
    }

    /// What the entries for this very class say of the method.
    pub fn model(&self, class: ClassKey, method: &Symbol) -> Model {
        let Some(entries) = self.methods.get(&class) else {
            return Model::default();
        };
        let named = |key| entries.named.get(&key).copied().unwrap_or_default();
        let by_name = named(method.name).inherit(entries.all);
        named(method.overload).inherit(by_name)
    }

    fn add_methods(&mut self, tables: &Tables) {
        let listed = [
            (&tables.waits, Behaviour::WAITS),
            (&tables.takes, Behaviour::TAKES),
            (&tables.blocks, Behaviour::BLOCKS),
            (&tables.collects, Behaviour::COLLECTS),
            (&tables.polls, Behaviour::POLLS),
            (&tables.reads_all, Behaviour::READS_ALL),
            (&tables.pumps, Behaviour::PUMPS | Behaviour::BLOCKS),
            (&tables.input_length, Behaviour::INPUT_LENGTH),
            (&tables.measures, Behaviour::MEASURES),
            (&tables.observes, Behaviour::OBSERVES),
            (&tables.opens, Behaviour::OPENS),
            (&tables.recalls, Behaviour::RECALLS),
            (&tables.closes, Behaviour::CLOSES),
            (&tables.inspects, Behaviour::INSPECTS),
            (&tables.passes, Behaviour::PASSES),
            (&tables.spells, Behaviour::SPELLS),
            (&tables.reduces, Behaviour::REDUCES),
            (&tables.copies, Behaviour::COPIES),
            (&tables.wraps, Behaviour::WRAPS),
            (&tables.views, Behaviour::VIEWS),
            (&tables.narrows, Behaviour::NARROWS),
            (&tables.stores, Behaviour::STORES),
            (&tables.appends, Behaviour::APPENDS),
            (&tables.gets, Behaviour::GETS),
            (&tables.removes, Behaviour::REMOVES),
            (&tables.clears, Behaviour::CLEARS),
            (&tables.escapes, Behaviour::ESCAPES),
            (&tables.calls_back, Behaviour::CALLS_BACK),
            (&tables.trims, Behaviour::TRIMS),
            (&tables.transfers, Behaviour::TRANSFERS),
            (&tables.streams, Behaviour::STREAMS),
            (&tables.gathers, Behaviour::GATHERS),
            (&tables.computes, Behaviour::COMPUTES),
            (&tables.finds_field, Behaviour::FINDS_FIELD),
            (&tables.fetches, Behaviour::FETCHES),
            (&tables.may_remove, Behaviour::MAY_REMOVE),
            (
                &tables.deserialises,
                Behaviour::DESERIALISES | Behaviour::READS_ALL,
            ),
            (&tables.conversations, Behaviour::CONVERSES),
            (&tables.requests, Behaviour::REQUESTS | Behaviour::BLOCKS),
            (&tables.repeats, Behaviour::REPEATS | Behaviour::CALLS_BACK),
            (&tables.applies, Behaviour::APPLIES),
            (&tables.keys, Behaviour::KEYS),
            (&tables.unpacks, Behaviour::UNPACKS),
            (&tables.idles, Behaviour::IDLES),
            (&tables.timed, Behaviour::TIMED),
            (&tables.brief_units, Behaviour::BRIEF_UNIT),
            (&tables.small_inputs, Behaviour::SMALL_INPUT),
            (&tables.settings, Behaviour::SETTING),
            (&tables.unfolds, Behaviour::UNFOLDS),
            (&tables.ranges, Behaviour::RANGES),
            (&tables.generates, Behaviour::GENERATES),
            (&tables.limits, Behaviour::LIMITS),
            (&tables.maps, Behaviour::MAPS),
            (&tables.slices, Behaviour::SLICES),
            (&tables.peeks, Behaviour::PEEKS),
            (&tables.associates, Behaviour::ASSOCIATES),
            (&tables.cleans, Behaviour::CLEANS),
            (&tables.sets_per_thread, Behaviour::SETS_PER_THREAD),
            (&tables.weakens_keys, Behaviour::WEAKENS_KEYS),
        ];
        for (list, behaviour) in listed {
            list.iter().for_each(|it| self.add(it, behaviour, 0.0));
        }
        let presized = [
            (&tables.presized, Behaviour::PRESIZED),
            (
                &tables.presized_lazily,
                Behaviour::PRESIZED | Behaviour::PRESIZED_LAZILY,
            ),
            (
                &tables.presized_area,
                Behaviour::PRESIZED | Behaviour::PRESIZED_AREA,
            ),
        ];
        for (units, behaviour) in presized {
            (units.iter()).for_each(|(methods, &unit)| self.add(methods, behaviour, unit));
        }
    }

    fn add(&mut self, methods: &Methods, behaviour: Behaviour, unit: f32) {
        let entries = self.methods.entry(class_key(methods.class())).or_default();
        for member in methods.members() {
            let (name, parameters) = member.split_at(member.find('(').unwrap_or(member.len()));
            let key = MemberKey::of(name.as_bytes(), parameters.as_bytes());
            let entry = if name == "*" {
                &mut entries.all
            } else {
                entries.named.entry(key).or_default()
            };
            entry.behaviour |= behaviour;
            if unit > 0.0 {
                entry.unit_bits = unit.to_bits();
            }
        }
    }

    fn add_types(&mut self, tables: &Tables) {
        let listed = [
            (&tables.keep_alive, TypeFlags::KEEP_ALIVE),
            (&tables.resources, TypeFlags::RESOURCE),
            (&tables.possible_resources, TypeFlags::POSSIBLE_RESOURCE),
            (&tables.weak_collections, TypeFlags::WEAK_COLLECTION),
            (&tables.weak_key_maps, TypeFlags::WEAK_KEYS),
            (&tables.compressors, TypeFlags::COMPRESSES),
            (&tables.attachments, TypeFlags::ATTACHMENT),
            (&tables.in_memory, TypeFlags::IN_MEMORY),
            (&tables.plain, TypeFlags::PLAIN),
            (&tables.trivial, TypeFlags::TRIVIAL),
            (&tables.emptied_on_close, TypeFlags::EMPTIED_ON_CLOSE),
        ];
        for (names, flags) in listed {
            (self.types).extend(names.iter().map(|it| (class_key(it.as_str()), flags)));
        }
        for (supertype, subtypes) in &tables.subtypes {
            let supertype = class_key(supertype.as_str());
            let mut package = "";
            for name in subtypes.split_ascii_whitespace() {
                let (given, simple) = name.split_at(name.rfind('.').map_or(0, |dot| dot + 1));
                package = if given.is_empty() { package } else { given };
                (self.subtypes).push((class_key(&[package, simple].concat()), supertype));
            }
        }
        let prefix = |package: &Name| package.as_str().replace('.', "/") + "/";
        self.packages
            .prefixes
            .extend(tables.libraries.iter().map(prefix));
        (self.packages.repositories)
            .extend(tables.repositories.iter().map(|it| it.as_str().to_owned()));
        let simple = |name: &Name| {
            let simple = name.as_str().rsplit(['.', '$']).next()?;
            Some(Finder::new(simple).into_owned())
        };
        (self.keep_annotations).extend(tables.keep_annotations.iter().filter_map(simple));
    }
}

fn class_key(dotted: &str) -> ClassKey {
    ClassKey::of(dotted.replace('.', "/").as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_subtype_without_a_package_is_in_that_of_the_name_before() {
        let library = Library::new(&Tables::default());
        let pair = (
            class_key("java.util.zip.GZIPInputStream"),
            class_key("java.io.InputStream"),
        );
        assert!(library.subtypes.contains(&pair));
    }
}
