//! Whether holding a part of an object keeps much of that object alive.
//!
//! A name, a number or a key is little of its whole. An element is little too, but a loop may gather
//! them all.

use super::{Edge, Link, ObjectId, PointsTo};
use crate::ir::{Operation, ValueId};
use crate::memory::context::Call;
use crate::memory::domains::{PartKind, Traits};
use crate::memory::keys::{is_read_as_key, shows_only_keys};
use crate::memory::pipeline::first_few;
use crate::program::Behaviour;

/// `edge` leads from a part to its whole.
#[inline]
pub fn take_part(graph: &mut PointsTo, mut edge: Edge) {
    let is_summary = graph.cx.is_summary();
    let is_foreign = match graph.operation(edge.to) {
        Some(Operation::Phi) => true,
        Some(Operation::Parameter(_)) if is_summary => true,
        _ => graph[edge.to].traits.contains(Traits::FOREIGN),
    };
    graph[edge.from].traits |= Traits::FOREIGN.when(is_foreign);
    edge.retains = edge.link == Link::ElementOf && is_summary || !is_slight(graph, edge.from);
    graph.connect(edge);
    if edge.link != Link::TakenFrom {
        graph.connect(Edge::new(edge.to, Link::Has, edge.from).guessed_if(edge.is_guess));
    }
}

/// How the result of a call is a part of its operand.
pub fn link_of(call: Call) -> Link {
    match call.summary.links.part_kind {
        PartKind::Element => Link::ElementOf,
        PartKind::Plain | PartKind::Any => Link::PartOf,
    }
}

/// Whether it is a string, a number or the like, by its own type or by that of a generic result.
fn is_slight(graph: &PointsTo, part: ObjectId) -> bool {
    let cx = &graph.cx;
    match graph.value(part) {
        Some(value) if !graph[part].is_plain => match cx.cast_of(value) {
            Some(class) => cx.is_slight(class),
            None => is_read_as_key(cx, value),
        },
        _ => graph[part].is_slight(),
    }
}

/// Whether the call copies the elements of a view that shows little: keys, or the start of a list.
pub fn copies_little_of(graph: &PointsTo, call: Call, operand: ValueId) -> bool {
    let cx = &graph.cx;
    let shows_little = |view: Call| {
        view.summary.does(Behaviour::NARROWS) && first_few(cx, &view).is_some()
            || shows_only_keys(cx, &view)
    };
    call.summary.does(Behaviour::UNPACKS) && cx.call(operand).is_some_and(shows_little)
}
