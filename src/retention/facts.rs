//! What is known about every type and callee: the context in which one method is evaluated.

use rayon::prelude::*;

use super::classes::{Classes, NodeId};
use super::flags::Traits;
use super::hierarchy::TypeTraits;
use super::keys::TypeKey;
use super::link::{Choice, Linker, Target, initial_summary};
use super::summary::Summary;
use super::symbols::{Symbol, SymbolId};
use crate::classfile::Access;

/// Symbols are linked this many at a time, which bounds the memory that their targets take.
const LINK_BATCH: usize = 1 << 16;

/// A linked symbol.
#[derive(Clone, Copy, Debug)]
pub struct Callee {
    pub node: NodeId,
    pub result: TypeKey,
    /// The traits of the result's type.
    pub traits: Traits,
    pub has_receiver: bool,
    pub is_constructor: bool,
}

pub struct Facts {
    pub threshold: f64,
    pub types: TypeTraits,
    /// By node: the members, then `unknown`, then the rest.
    pub summaries: Vec<Summary>,
    /// By node, from `unknown` on. None for a summary that never changes.
    choices: Vec<Option<Box<Choice>>>,
    callees: Vec<Callee>,
    unknown: Callee,
}

impl Facts {
    pub fn new(linker: &Linker, types: TypeTraits, threshold: u64) -> Self {
        let classes: &Classes = linker.classes;
        let initial = |node| {
            let member = classes.member(node);
            initial_summary(
                member.body,
                member.access.has(Access::STATIC),
                classes.outline(node).in_library,
            )
        };
        let mut summaries = Vec::with_capacity(classes.member_count() + linker.symbols.len() / 4);
        summaries.par_extend(classes.par_members().with_min_len(4096).map(initial));
        let unknown = Callee {
            node: NodeId(summaries.len() as u32),
            result: TypeKey::REFERENCE,
            traits: Traits::empty(),
            has_receiver: false,
            is_constructor: false,
        };
        let callees = Vec::with_capacity(linker.symbols.len());
        let mut facts = Self {
            threshold: threshold as f64,
            types,
            summaries,
            choices: Vec::new(),
            callees,
            unknown,
        };
        facts.add(Summary::unknown(), None);
        for batch in linker.symbols.chunks(LINK_BATCH) {
            let link = |symbol: &Option<Symbol>| {
                symbol
                    .as_ref()
                    .map_or((Target::Unknown, unknown), |symbol| {
                        (linker.link(symbol), facts.describe(symbol))
                    })
            };
            let linked: Vec<_> = batch.par_iter().with_min_len(256).map(link).collect();
            for (target, callee) in linked {
                let node = match target {
                    Target::Member(node) => node,
                    Target::Unknown => unknown.node,
                    Target::Fixed(summary) => facts.add(summary, None),
                    Target::Choice(choice) => facts.add(Summary::default(), Some(choice)),
                };
                facts.callees.push(Callee { node, ..callee });
            }
        }
        facts
    }

    fn describe(&self, symbol: &Symbol) -> Callee {
        Callee {
            result: symbol.result,
            traits: self.types.of(symbol.result),
            has_receiver: symbol.has_receiver(),
            is_constructor: symbol.is_constructor,
            ..self.unknown
        }
    }

    fn add(&mut self, summary: Summary, choice: Option<Box<Choice>>) -> NodeId {
        self.summaries.push(summary);
        self.choices.push(choice);
        NodeId(self.summaries.len() as u32 - 1)
    }

    /// A symbol that the first pass did not meet is unknown.
    #[inline]
    pub fn callee(&self, symbol: SymbolId) -> &Callee {
        self.callees.get(symbol.0 as usize).unwrap_or(&self.unknown)
    }

    #[inline]
    pub fn summary(&self, symbol: SymbolId) -> &Summary {
        &self.summaries[self.callee(symbol).node.index()]
    }

    pub fn choice(&self, node: NodeId) -> Option<&Choice> {
        self.choices
            .get(node.index().checked_sub(self.unknown.node.index())?)?
            .as_deref()
    }

    /// The members that a call of `node` runs with the call's own operands.
    pub fn bodies(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let chosen = self
            .choice(node)
            .into_iter()
            .flat_map(|choice| &choice.bodies);
        (node < self.unknown.node)
            .then_some(node)
            .into_iter()
            .chain(chosen.copied())
    }

    /// Whether the node's summary follows from code, and so may change.
    pub fn is_derived(&self, node: NodeId) -> bool {
        node < self.unknown.node || self.choice(node).is_some()
    }
}
