//! The node that each symbol stands for: a member of the program, or a stub.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::library::{Behaviour, TypeFlags};
use super::members::NodeId;
use super::targets::{Implementation, Resolution, Resolver, Stub};
use super::types::Types;
use crate::ir::{Symbol, SymbolId, TypeKey};

/// Symbols are resolved this many at a time, which bounds the memory that their targets take.
const BATCH: usize = 1 << 15;

/// A method or a field, as the code that names it sees it.
#[derive(Clone, Copy, Debug)]
pub struct Callee {
    pub node: NodeId,
    pub result: TypeKey,
    pub result_flags: TypeFlags,
    pub has_receiver: bool,
    pub is_constructor: bool,
}

/// The members are its first nodes, and the stubs the rest.
pub struct CallGraph {
    /// By symbol.
    callees: Vec<Callee>,
    /// For a symbol that the first pass did not meet.
    unknown: Callee,
    member_count: usize,
    pub stubs: Vec<Stub>,
}

impl CallGraph {
    pub fn link(resolver: &Resolver, symbols: &[Symbol], types: &Types) -> Self {
        let member_count = resolver.members.count();
        let unknown = Callee {
            node: NodeId::new(member_count),
            result: TypeKey::REFERENCE,
            result_flags: TypeFlags::empty(),
            has_receiver: false,
            is_constructor: false,
        };
        let describe = |symbol: &Symbol| Callee {
            result: symbol.result,
            result_flags: types.flags(symbol.result),
            has_receiver: symbol.usage.has_receiver(),
            is_constructor: symbol.is_constructor,
            ..unknown
        };
        let (mut callees, mut stubs) = (Vec::with_capacity(symbols.len()), vec![Stub::default()]);
        // One node does for all the symbols whose stubs are alike.
        let mut nodes = FxHashMap::default();
        for batch in symbols.chunks(BATCH) {
            let resolve = |symbol| (resolver.resolve(symbol), describe(symbol));
            let resolved: Vec<_> = batch.par_iter().with_max_len(256).map(resolve).collect();
            for (resolution, callee) in resolved {
                let node = match resolution {
                    Resolution::Member(node) => node,
                    Resolution::Stub(stub) => *nodes.entry(stub).or_insert_with_key(|stub| {
                        stubs.push(stub.clone());
                        NodeId::new(member_count + stubs.len() - 1)
                    }),
                };
                callees.push(Callee { node, ..callee });
            }
        }
        Self {
            callees,
            unknown,
            member_count,
            stubs,
        }
    }

    pub fn node_count(&self) -> usize {
        self.member_count + self.stubs.len()
    }

    #[inline]
    pub fn callee(&self, symbol: SymbolId) -> &Callee {
        self.callees.get(symbol.index()).unwrap_or(&self.unknown)
    }

    /// None for a member.
    #[inline]
    pub fn stub(&self, node: NodeId) -> Option<&Stub> {
        self.stubs.get(node.index().wrapping_sub(self.member_count))
    }

    /// What the tables say of it.
    pub fn behaviour(&self, node: NodeId) -> Behaviour {
        (self.stub(node)).map_or(Behaviour::empty(), |it| it.model.behaviour)
    }

    /// Whether it is a member, or chooses among some.
    #[inline]
    pub fn has_code(&self, node: NodeId) -> bool {
        (self.stub(node)).is_none_or(|it| matches!(it.implementation, Implementation::Among(_)))
    }

    /// The nodes that a stub chooses among: methods, and the bodies of lambdas.
    pub fn choices<'a>(&'a self, stub: &'a Stub) -> impl Iterator<Item = NodeId> {
        let (methods, lambdas) = stub.targets();
        let bodies = lambdas.iter().map(|it| self.callee(it.body).node);
        methods.iter().copied().chain(bodies)
    }

    /// The members that a call of `node` runs with the call's own operands.
    pub fn methods(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let chosen = self.stub(node).map(|stub| stub.targets().0);
        (chosen.is_none().then_some(node).into_iter()).chain(chosen.into_iter().flatten().copied())
    }
}
