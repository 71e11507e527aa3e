//! Applies a callee's summary to one call.

use smallvec::SmallVec;

use super::cuts::note_cuts;
use super::operands::{affect, destination, is_narrow_view, make, suspect};
use super::parts::{copies_little_of, link_of, take_part};
use super::{Edge, Link, Place, PointsTo, Route, SizeSource};
use crate::ir::ValueId;
use crate::memory::context::Call;
use crate::memory::domains::{Holders, PartKind, Traits};
use crate::memory::pipeline::Pipeline;
use crate::program::{Behaviour, TypeFlags};

#[inline]
pub fn apply<'a>(graph: &mut PointsTo<'a>, call: Call<'a>) {
    let (id, at, operands, summary) = (call.id, call.at, call.operands, call.summary);
    graph.behaviours |= summary.behaviour;
    if summary.hazards.worst.is_some() || summary.hazards.requests {
        graph.hazardous.push(id);
    }
    if call.callee.result.is_reference() {
        make_result(graph, call);
        size_result(graph, call);
    }
    affect(graph, call, false);
    note_cuts(graph, call);
    if summary.does(Behaviour::CLOSES) {
        (graph.closings).extend(operands.first().map(|&it| (it.into(), at)));
    }
    // It takes items out of its first operand, and puts them into the second.
    let hands_out = summary.does(Behaviour::TRANSFERS | Behaviour::CLEARS);
    if let Some(&batch) = operands.get(1).filter(|_| hands_out) {
        let item = graph.put_new(batch, at, Route::Forwarded, Place::Unknown);
        graph[item].traits = Traits::ITEM;
    }
    if !summary.links.grows.is_empty() && call.sizes().filling.is_nothing() {
        let grown = summary.links.grows.indexes();
        for &container in grown.filter_map(|it| operands.get(it)) {
            let added = graph.put_new(container, at, destination(call).0, Place::Cell);
            graph.note_size(added, id, SizeSource::Growth);
        }
    }
    if let Some(sizes) = &summary.sizes {
        if !sizes.allocation.is_nothing() {
            graph.note_size(id, id, SizeSource::Temporary);
        }
        let filled = operands.get(usize::from(sizes.filled));
        if let Some(&filled) = filled.filter(|_| !sizes.filling.is_nothing()) {
            let is_capacity =
                summary.does(Behaviour::PRESIZED) && !summary.does(Behaviour::PRESIZED_LAZILY);
            let place = if is_capacity {
                Place::Capacity
            } else {
                destination(call).1
            };
            let made = graph.put_new(filled, at, filling_route(call), place);
            graph.note_size(made, id, SizeSource::Filling);
        }
    }
}

pub fn filling_route(call: Call) -> Route {
    match destination(call).0 {
        Route::Forwarded | Route::Deep if call.sizes().fills_stream => Route::InMemory,
        route => route,
    }
}

fn make_result<'a>(graph: &mut PointsTo<'a>, call: Call<'a>) {
    let (id, at, operands) = (call.id, call.at, call.operands);
    let (callee, summary) = (call.callee, call.summary);
    let (links, traits) = (summary.links, summary.traits.result);
    make(graph, id, at, callee.result, callee.result_flags);
    graph[id].is_plain |= !links.part_of.is_empty() && links.part_kind == PartKind::Plain;
    graph[id].traits |= traits - Traits::SHARED;
    graph[id].contents |= traits & (Traits::KEPT | Traits::WEAK_COLLECTION);
    if traits.contains(Traits::SHARED) {
        graph.connect(Edge::new(ValueId::GLOBAL, Link::Has, id).guessed_if(true));
    }
    if let Some(&spelled) = operands.first().filter(|_| summary.does(Behaviour::SPELLS))
        && (graph.origins(spelled.into())).any(|it| graph[it].type_key == callee.result)
    {
        graph.connect(Edge::new(id, Link::Is, spelled));
    }
    if summary.does(Behaviour::SLICES) && is_whole_slice(graph, call) {
        graph.connect(Edge::new(id, Link::Is, operands[0]));
    }
    // What opens or decodes a small input is one too.
    if !callee.result_flags.contains(TypeFlags::PLAIN)
        && summary
            .behaviour
            .intersects(Behaviour::BLOCKS | Behaviour::STREAMS)
    {
        let given: Traits = operands.iter().map(|&it| graph[it].traits).collect();
        graph[id].traits |= given & Traits::SMALL_INPUT;
    }
    // The stream remembers each object that it has read.
    if let Some(&stream) = operands
        .first()
        .filter(|_| summary.does(Behaviour::DESERIALISES))
    {
        graph.connect(Edge::new(stream, Link::Has, id).guessed_if(true));
    }
    let mut may_be_view = links.is_view;
    for (index, &operand) in operands.iter().enumerate() {
        if !summary.derives_from(index)
            || !graph.is_reference(operand)
            || operand == id
            || copies_little_of(graph, call, operand)
        {
            continue;
        }
        let edge = |link| Edge::new(id, link, operand);
        if links.returns.has(index) {
            graph.connect(edge(Link::Is).guessed_if(links.may_shorten));
            let inherited = graph[operand].traits & Traits::FOREIGN;
            graph[id].traits |= inherited;
        } else if links.part_of.has(index) {
            let may_be_taken =
                summary.does(Behaviour::PEEKS) && graph[operand].traits.contains(Traits::FOREIGN);
            take_part(
                graph,
                edge(link_of(call)).guessed_if(links.is_part_guessed || may_be_taken),
            );
        } else if summary.escapes.of(index).known.meet(Holders::RESULT) {
            graph.connect(match std::mem::take(&mut may_be_view) {
                true => edge(Link::Views),
                false => edge(Link::Holds).guessed_if(is_narrow_view(graph, operand)),
            });
        } else if traits.contains(Traits::ITEM) {
            take_part(graph, edge(Link::TakenFrom).guessed_if(true));
        } else if !graph[id].is_plain {
            let ends_a_stream = summary.does(Behaviour::GATHERS) || summary.does(Behaviour::LIMITS);
            let kept = match ends_a_stream {
                true => Pipeline::kept_by(&graph.cx, operand, Some(call)),
                false => SmallVec::from([operand]),
            };
            for kept in kept {
                graph.connect(Edge::new(id, Link::Holds, kept).guessed_if(true));
            }
        }
    }
    suspect(graph, id, callee.result_flags);
}

/// As in `text.substring(0, text.length())`.
fn is_whole_slice(graph: &PointsTo, call: Call) -> bool {
    let is_length = |it: Call| {
        it.summary.does(Behaviour::MEASURES) && it.operands.first() == call.operands.first()
    };
    match *call.operands {
        [_, ValueId::ZERO] => true,
        [_, ValueId::ZERO, end] => graph.cx.call(end).is_some_and(is_length),
        _ => false,
    }
}

fn size_result(graph: &mut PointsTo, call: Call) {
    let (id, at, callee, summary) = (call.id, call.at, call.callee, call.summary);
    let source = if summary.does(Behaviour::GATHERS) {
        SizeSource::Gathered
    } else if !call.sizes().result.is_nothing() {
        SizeSource::Result
    } else if summary.does(Behaviour::COPIES) && !callee.is_constructor {
        graph.has_sizes |= callee.result.is_primitive_array() || summary.does(Behaviour::READS_ALL);
        return graph.note_size(id, id, SizeSource::Copy);
    } else {
        return;
    };
    let is_whole =
        callee.result_flags.contains(TypeFlags::PLAIN) || summary.does(Behaviour::PRESIZED);
    let sized = match is_whole {
        true => id.into(),
        false if call.returns_rows() => graph.hold_new(id, Some(at), Place::Rows),
        false => graph.hold_new(id, Some(at), Place::Unknown),
    };
    graph.note_size(sized, id, source);
}

/// Whether it may be a helper that decodes, splits or parses the text that it is given.
fn returns_a_copy(graph: &PointsTo) -> bool {
    let is_given_text = |&it: &ValueId| {
        let class = graph[it].type_key;
        graph.cx.body.parameter_index(it).is_some()
            && (class.is_primitive_array() || class.is_string())
    };
    // To put a name into a message is no such thing.
    let is_concatenation = |it: &Call| !it.callee.has_receiver && it.callee.result.is_string();
    let mut copies = graph
        .calls_that(Behaviour::COPIES)
        .filter(|it| !is_concatenation(it));
    // One that cuts the text may return it whole only if it is short.
    let may_shorten = || graph.calls_that(Behaviour::SLICES).next().is_some();
    !graph.returned.is_empty()
        && copies.any(|it| it.operands.iter().any(is_given_text))
        && !may_shorten()
}

/// Builders are everywhere, so what they are given counts only in a loop, beside something sized, or
/// in a method that fills its caller's.
pub fn append<'a>(graph: &mut PointsTo<'a>) {
    graph.has_sizes = graph.has_sizes || returns_a_copy(graph);
    let cx = graph.cx;
    let appends = |it: &Call| {
        (it.callee.is_constructor || it.summary.does(Behaviour::APPENDS)) && !it.operands.is_empty()
    };
    let calls = |graph: &PointsTo<'a>| {
        graph
            .calls_that(Behaviour::APPENDS | Behaviour::COPIES)
            .filter(appends)
    };
    let is_a_callers_builder = |it: ValueId| {
        cx.body.parameter_index(it).is_some()
            && cx.flags(graph[it].type_key).contains(TypeFlags::IN_MEMORY)
    };
    let may_count = !cx.body.control.loops.is_empty()
        || cx.body.parameters().any(|it| is_a_callers_builder(it.1));
    let counts =
        |it: Call| cx.body.control.is_in_loop(it.at) || is_a_callers_builder(it.operands[0]);
    if !(graph.has_sizes || may_count && calls(graph).any(counts)) {
        return;
    }
    for call in calls(graph) {
        let route = if call.callee.is_constructor {
            Route::Direct
        } else {
            Route::InMemory
        };
        let made = graph.put_new(call.operands[0], call.at, route, Place::Cell);
        graph.note_size(made, call.id, SizeSource::Appended);
    }
}
