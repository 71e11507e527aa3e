//! What slotwise is told about library methods and types.
//!
//! The files in `rules/tables` and the `[tables]` section of `slotwise.toml` share this one shape.

use std::collections::BTreeMap;

use serde::Deserialize;

/// Facts about libraries. `docs/retention.md` explains each key.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Tables {
    /// Methods that wait for time to pass or for another thread.
    pub waits: Vec<Methods>,
    /// Methods that wait for the next item of work, and return it.
    pub takes: Vec<Methods>,
    /// Those of the waits that are for time to pass or for work to come, not for work to be done.
    pub idles: Vec<Methods>,
    /// Those of the waits that last as long as their first integer says: in milliseconds, or in their `TimeUnit`.
    pub timed: Vec<Methods>,
    /// The constants of `TimeUnit` that are a millisecond or less.
    pub brief_units: Vec<Methods>,
    /// Methods that block on input or on the network.
    pub blocks: Vec<Methods>,
    /// Methods that block until a database or a server has answered.
    pub requests: Vec<Methods>,
    /// Methods and fields that give an input from a person or a peer, so that to read it is to wait.
    pub conversations: Vec<Methods>,
    /// Methods that ask for a garbage collection.
    pub collects: Vec<Methods>,
    /// Methods that a loop tests in order to run until something happens.
    pub polls: Vec<Methods>,

    /// Methods whose result is a whole input.
    pub reads_all: Vec<Methods>,
    /// The same, but only from a stream that the calling method opened.
    pub deserialises: Vec<Methods>,
    /// Methods whose result is an input that is small by its nature.
    pub small_inputs: Vec<Methods>,
    /// The endings of the names of types whose finders return the rows of a query.
    pub repositories: Vec<Name>,
    /// Methods that return a setting, of which their last argument is the default.
    pub settings: Vec<Methods>,
    /// Methods that return the rest of a lazy list, which the list then remembers.
    pub unfolds: Vec<Methods>,
    /// Methods that copy a whole input into their last reference argument.
    pub pumps: Vec<Methods>,
    /// Methods whose result is the length of an input, or says whether it goes on.
    pub input_length: Vec<Methods>,
    /// Methods whose result is the length of their first operand, or says whether it goes on.
    pub measures: Vec<Methods>,
    /// Methods whose result is a stream with as many elements as their last integer argument says,
    /// or without one, as an input has.
    pub streams: Vec<Methods>,
    /// Methods whose result is a stream of the numbers between their two integer arguments.
    pub ranges: Vec<Methods>,
    /// Methods whose result is a stream without an end.
    pub generates: Vec<Methods>,
    /// Methods that cut a stream to at most their integer argument.
    pub limits: Vec<Methods>,
    /// Methods that put what their lambda returns in the place of a stream's or a collector's elements.
    pub maps: Vec<Methods>,
    /// Methods whose result holds all the elements of a stream.
    pub gathers: Vec<Methods>,
    /// Methods that make a collector whose result does not grow with the stream.
    pub reduces: Vec<Methods>,
    /// Methods that allocate this many bytes times their first integer argument.
    pub presized: BTreeMap<Methods, f32>,
    /// As `presized`, but the memory is allocated only when something is stored.
    pub presized_lazily: BTreeMap<Methods, f32>,
    /// Methods that allocate this many bytes times their first two integer arguments.
    pub presized_area: BTreeMap<Methods, f32>,

    /// Methods that keep none of their operands.
    pub inspects: Vec<Methods>,
    /// Methods that return their first operand.
    pub passes: Vec<Methods>,
    /// Methods that return their first operand if it is a string.
    pub spells: Vec<Methods>,
    /// Methods that return their first operand if asked for all of it.
    pub slices: Vec<Methods>,
    /// Methods whose result is as large as their operands, and holds none of them.
    pub copies: Vec<Methods>,
    /// Methods whose result holds their operands.
    pub wraps: Vec<Methods>,
    /// Methods whose result reads from and writes to their first operand.
    pub views: Vec<Methods>,
    /// Those of the views that show only a part, so that a copy of one may be small.
    pub narrows: Vec<Methods>,
    /// Methods that give a map's keys: as their result, as a view, or first to their callback.
    pub keys: Vec<Methods>,
    /// Methods that keep the elements of an argument, and not that argument itself.
    pub unpacks: Vec<Methods>,
    /// Methods that put their other operands into the first.
    pub stores: Vec<Methods>,
    /// Methods that make their first operand grow by a copy of the others.
    pub appends: Vec<Methods>,
    /// Methods that return something that their first operand holds.
    pub gets: Vec<Methods>,
    /// Those of them that return what another thread may take out at any time.
    pub peeks: Vec<Methods>,
    /// Methods that take one item out of their first operand.
    pub removes: Vec<Methods>,
    /// Methods that empty their first operand.
    pub clears: Vec<Methods>,
    /// Methods that give back the spare capacity of their first operand.
    pub trims: Vec<Methods>,
    /// Methods that put what their first operand holds into their next reference operand.
    pub transfers: Vec<Methods>,
    /// Methods that hand their operands to another thread or to a global.
    pub escapes: Vec<Methods>,
    /// Methods that run their last argument on what their other operands hold.
    pub calls_back: Vec<Methods>,
    /// Methods that do so for each element.
    pub repeats: Vec<Methods>,
    /// The methods by which a function is run.
    pub applies: Vec<Methods>,
    /// Methods that return an element of their first operand, which they add if it is missing.
    pub computes: Vec<Methods>,
    /// Methods that return a handle for the field that a string argument names.
    pub finds_field: Vec<Methods>,
    /// Methods that may return an element of their first operand, or something else.
    pub fetches: Vec<Methods>,
    /// Methods that take something out of their first operand only now and then.
    pub may_remove: Vec<Methods>,

    /// Methods after which the program can tell when an argument is collected.
    pub observes: Vec<Methods>,
    /// Methods that put a value under a key, or compute one for it.
    pub associates: Vec<Methods>,
    /// Methods that run their second argument once their first is collected.
    pub cleans: Vec<Methods>,
    /// Methods that give a thread-local its value, or the lambda that makes it.
    pub sets_per_thread: Vec<Methods>,
    /// Methods whose result is a map with weak keys and strong values, or builds one.
    pub weakens_keys: Vec<Methods>,
    /// Methods whose result holds something open.
    pub opens: Vec<Methods>,
    /// Methods that return an object that is weakly referred to.
    pub recalls: Vec<Methods>,
    /// Methods that close their receiver.
    pub closes: Vec<Methods>,
    /// Types whose instances must not be collected early.
    pub keep_alive: Vec<Name>,
    /// Types whose instances must not be collected before they are closed.
    pub resources: Vec<Name>,
    /// Types whose instances count as resources unless slotwise saw them being made.
    pub possible_resources: Vec<Name>,
    /// Collections that refer to their contents weakly.
    pub weak_collections: Vec<Name>,
    /// Those of them that are maps with weak keys and strong values.
    pub weak_key_maps: Vec<Name>,
    /// Types whose values live as long as they do, in a thread or a class.
    pub attachments: Vec<Name>,
    /// Streams that may pass on far less than is written to them.
    pub compressors: Vec<Name>,
    /// Streams that never block.
    pub in_memory: Vec<Name>,
    /// Types that hold no other object of the program.
    pub plain: Vec<Name>,
    /// Types whose instances are tiny or never collected.
    pub trivial: Vec<Name>,
    /// Streams that let go of their buffer or their source when they are closed.
    pub emptied_on_close: Vec<Name>,
    /// The simple names of annotations that mark a class, field, method or variable as keep-alive.
    pub keep_annotations: Vec<Name>,

    /// Packages whose unlisted methods keep an argument only in their receiver or result.
    pub libraries: Vec<Name>,
    /// The direct or indirect subtypes of library types, separated by spaces. A name without a dot
    /// is in the package of the name before it.
    pub subtypes: BTreeMap<Name, String>,

    /// Keys that have no effect, and are accepted so that older files still open.
    reflects: Option<Vec<Methods>>,
    interns: Option<Vec<Methods>>,
}

impl Tables {
    /// The keys that are given, and have no effect.
    pub fn idle_keys(&self) -> impl Iterator<Item = &'static str> {
        let keys = [("reflects", &self.reflects), ("interns", &self.interns)];
        keys.into_iter()
            .filter_map(|(key, given)| given.as_ref().map(|_| key))
    }
}

/// The dotted binary name of a class or a package.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct Name(String);

/// Some methods of one class and of its subtypes: `java.lang.Thread#sleep join(J)`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct Methods {
    text: String,
    class_end: usize,
}

/// A table entry that can match nothing.
#[derive(Debug, thiserror::Error)]
pub enum InvalidEntry {
    /// The name of a class or package was expected.
    #[error("`{0}` is not a class name; write it in full, like `com.acme.Pool$Lease`")]
    Name(String),
    /// Some methods were expected.
    #[error(
        "`{0}` does not name methods; write `com.acme.Broker#await`, \
         `com.acme.Broker#poll(JI) take` or `com.acme.Broker#*`"
    )]
    Methods(String),
}

impl Name {
    /// The name as it was written.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Methods {
    /// The dotted binary name of the class.
    pub fn class(&self) -> &str {
        &self.text[..self.class_end]
    }

    /// Each method: a name, a name with the parameter part of a descriptor, or `*`.
    pub fn members(&self) -> impl Iterator<Item = &str> {
        self.text[self.class_end + 1..].split_ascii_whitespace()
    }
}

fn is_name(text: &str) -> bool {
    let is_foreign = |byte| matches!(byte, b'#' | b'*' | b'(' | b')' | b' ' | b',');
    !text.is_empty() && !text.bytes().any(is_foreign)
}

fn is_member(text: &str) -> bool {
    match text.split_once('(') {
        Some((name, parameters)) => {
            is_name(name) && parameters.ends_with(')') && !parameters.contains(['.', ','])
        }
        None => text == "*" || is_name(text),
    }
}

impl TryFrom<String> for Name {
    type Error = InvalidEntry;

    fn try_from(text: String) -> Result<Self, InvalidEntry> {
        if is_name(&text) {
            Ok(Self(text))
        } else {
            Err(InvalidEntry::Name(text))
        }
    }
}

impl TryFrom<String> for Methods {
    type Error = InvalidEntry;

    fn try_from(text: String) -> Result<Self, InvalidEntry> {
        let Some(class_end) = text.find('#') else {
            return Err(InvalidEntry::Methods(text));
        };
        let methods = Self { text, class_end };
        let has_members = methods.members().next().is_some();
        if is_name(methods.class()) && has_members && methods.members().all(is_member) {
            Ok(methods)
        } else {
            Err(InvalidEntry::Methods(methods.text))
        }
    }
}
