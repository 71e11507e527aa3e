//! Entries that should go with their key, but whose value holds that key.
//!
//! An estimate. The value must be known to reach the key, or else both the flow and the declared
//! types of its fields must allow it.

use super::context::Call;
use super::domains::Traits;
use super::method::MethodMemory;
use super::points_to::{Certainty, Link, ObjectId, PointsTo};
use super::reach::{Follow, Reach};
use crate::classfile::InsnId;
use crate::ir::{Operation, TypeKey, Value, ValueId};
use crate::program::{Behaviour, NodeId, TypeFlags};

/// Through how many fields the declared types are followed.
const FIELD_DEPTH: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    WeakMap,
    Cleaner,
    /// The value of a `ThreadLocal` or a `ClassValue`. Its key is the object that has that in a field.
    Attachment,
}

#[derive(Clone, Copy, Debug)]
pub struct OwnKey {
    pub kind: EntryKind,
    pub at: InsnId,
    /// Where the value is made.
    pub made: Option<InsnId>,
}

pub fn find(memory: &MethodMemory) -> Vec<OwnKey> {
    let (graph, cx) = (&memory.graph, &memory.graph.cx);
    let of_call = |call: Call| {
        let does = |it| call.summary.does(it);
        let (kind, value, holds) = match *call.operands {
            [map, key, value] if is_weak_put(graph, &call) => {
                let holds = match cx.lambda(value).filter(|_| does(Behaviour::COMPUTES)) {
                    Some(lambda) => {
                        result_holds(lambda, lambda.operands.len())
                            || result_holds_capture(lambda, key)
                    }
                    None => reaches(memory, value, key),
                };
                let field = cx
                    .body
                    .get(map)
                    .filter(|it| matches!(it.operation, Operation::Get(_)));
                (
                    EntryKind::WeakMap,
                    value,
                    holds && !field.is_some_and(|it| is_ever_removed(memory, it)),
                )
            }
            [.., referent, action] if does(Behaviour::CLEANS) => (
                EntryKind::Cleaner,
                action,
                reaches(memory, action, referent),
            ),
            [local, value] if does(Behaviour::SETS_PER_THREAD) => {
                let get = cx
                    .body
                    .get(local)
                    .filter(|it| matches!(it.operation, Operation::Get(_)))?;
                (
                    EntryKind::Attachment,
                    value,
                    reaches(memory, value, get.operand(0)) && !is_ever_removed(memory, get),
                )
            }
            [supplier] if does(Behaviour::SETS_PER_THREAD) => {
                let mut puts = cx.body.select(|it| matches!(it, Operation::Put(_)));
                let owner = puts.find(|it| it.operand(1) == call.id)?.operand(0);
                (
                    EntryKind::Attachment,
                    supplier,
                    result_holds_capture(cx.lambda(supplier)?, owner),
                )
            }
            _ => return None,
        };
        holds.then_some(OwnKey {
            kind,
            at: call.at,
            made: graph[value].at,
        })
    };
    let any = Behaviour::ASSOCIATES | Behaviour::CLEANS | Behaviour::SETS_PER_THREAD;
    graph.calls_that(any).filter_map(of_call).collect()
}

/// For the `initialValue` or `computeValue` of an inner class.
pub fn find_in_initialiser(memory: &MethodMemory) -> Option<OwnKey> {
    let (graph, cx, this) = (&memory.graph, &memory.graph.cx, ValueId::nth(0));
    let is_attachment = |it: TypeKey| cx.flags(it).contains(TypeFlags::ATTACHMENT);
    let is_owner = |it: TypeKey| cx.program.may_refer_to(it, 1, &is_attachment);
    if !is_attachment(graph[this].type_key)
        || !cx.program.may_refer_to(graph[this].type_key, 1, &is_owner)
    {
        return None;
    }
    let gets = cx.body.select(|it| matches!(it, Operation::Get(_)));
    let owners = gets.filter(|it| it.operand(0) == this && is_owner(graph[it.id].type_key));
    let owners: Vec<_> = owners.map(|it| it.id).chain([this]).collect();
    let mut returns = cx
        .body
        .select(|it| matches!(it, Operation::ReturnReference));
    let exit = returns.find(|it| {
        owners
            .iter()
            .any(|&owner| reaches(memory, it.operand(0), owner))
    })?;
    Some(OwnKey {
        kind: EntryKind::Attachment,
        at: exit.at,
        made: graph[exit.operand(0)].at,
    })
}

fn is_weak_put(graph: &PointsTo, call: &Call) -> bool {
    let is_weak = |&map: &ValueId| graph.own_traits(map.into()).contains(Traits::WEAK_KEYS);
    call.summary.does(Behaviour::ASSOCIATES) && call.operands.first().is_some_and(is_weak)
}

fn reaches(memory: &MethodMemory, value: ValueId, key: ValueId) -> bool {
    let graph = &memory.graph;
    if key.index() < ValueId::FIXED || !graph.is_reference(value) {
        return false;
    }
    // The value may well reach the map, but the map holds its keys only weakly.
    let mut edges = memory.on_return().edges.to_vec();
    let puts: Vec<_> = graph
        .cx
        .calls()
        .filter(|it| is_weak_put(graph, it))
        .map(|it| Some(it.at))
        .collect();
    for edge in edges.iter_mut().filter(|it| puts.contains(&it.at)) {
        edge.certainty = Certainty::Absent;
    }
    // What a helper returns whole only if it is short has no known size, but a key is short.
    for edge in edges.iter_mut().filter(|it| it.link == Link::Is) {
        edge.is_guess = false;
    }
    let reach = |follow| {
        Reach::new(graph.snapshot_of(Some(&edges)), follow)
            .with([value])
            .contains(ObjectId::from(key))
    };
    let (held, is_given) = (graph[key].type_key, |it: Call| it.operands.contains(&key));
    let holder = graph[value].type_key;
    let is_made_of_key = || {
        graph.cx.calls().any(|it| {
            is_given(it) && (it.id == value || it.callee.is_constructor && it.operands[0] == value)
        })
    };
    reach(Follow::Known)
        || !held.is_object()
            && !graph[key].is_plain
            && is_made_of_key()
            && reach(Follow::Possible)
            && (holder == held
                || graph
                    .cx
                    .program
                    .may_refer_to(holder, FIELD_DEPTH, &|it| it == held))
}

/// Whether what a lambda returns is known to be, or to hold, this operand of its body.
fn result_holds(lambda: Call, operand: usize) -> bool {
    let made = lambda.result_holders();
    lambda.summary.escapes.of(operand).known.meet(made) || lambda.summary.links.returns.has(operand)
}

fn result_holds_capture(lambda: Call, captured: ValueId) -> bool {
    let mut captures = lambda.operands.iter().enumerate();
    captured != ValueId::GLOBAL
        && captures.any(|(index, &it)| it == captured && result_holds(lambda, index))
}

/// Whether any method of the field's class takes a value out of this map or thread-local.
fn is_ever_removed(memory: &MethodMemory, field: Value) -> bool {
    let program = memory.graph.cx.program;
    let Some(node) = field
        .operation
        .member()
        .map(|it| program.calls.callee(it).node)
        .filter(|&it| program.calls.stub(it).is_none())
    else {
        return true;
    };
    let methods = program.members.of_class(program.members.place(node).0);
    methods
        .map(|it| program.members.body(NodeId::new(it)))
        .any(|body| {
            let is_field = |it: ValueId| {
                body.operation(it)
                    .and_then(Operation::member)
                    .is_some_and(|it| program.calls.callee(it).node == node)
            };
            let removes = |call: Value| {
                let callee = call
                    .operation
                    .dependency()
                    .map(|it| program.calls.callee(it));
                let puts_back = || {
                    !matches!(
                        body.operation(call.operand(1)),
                        Some(Operation::New(_) | Operation::Parameter(_) | Operation::Lambda(_))
                    )
                };
                callee
                    .map(|it| program.calls.behaviour(it.node))
                    .is_some_and(|does| {
                        does.intersects(Behaviour::CLEARS | Behaviour::REMOVES)
                            || does.contains(Behaviour::SETS_PER_THREAD) && puts_back()
                    })
            };
            body.select(|it| matches!(it, Operation::Call(..)))
                .any(|it| is_field(it.operand(0)) && removes(it))
        })
}
