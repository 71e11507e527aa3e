//! What any kind of value can do to its result and its operands.

use super::callbacks::applies_a_parameter;
use super::parts::copies_little_of;
use super::{Coverage, Depth, Edge, Effect, Link, Place, PointsTo, Route};
use crate::classfile::InsnId;
use crate::ir::{TypeKey, ValueId};
use crate::memory::context::Call;
use crate::memory::domains::{Holders, Traits};
use crate::memory::keys::has_few_values;
use crate::program::{Behaviour, TypeFlags};

/// How far before a store the test of its container's size is looked for.
const VALUES_FROM_TEST: u16 = 8;

#[inline]
pub fn make(graph: &mut PointsTo, value: ValueId, at: InsnId, type_key: TypeKey, flags: TypeFlags) {
    let object = &mut graph[value];
    (object.type_key, object.at) = (type_key, Some(at));
    object.is_plain = flags.contains(TypeFlags::PLAIN);
    object.traits |= Traits::of_type(flags);
}

/// An object of unknown origin is whatever its type may be.
#[inline]
pub fn suspect(graph: &mut PointsTo, value: ValueId, flags: TypeFlags) {
    let object = &mut graph[value];
    object.traits |= Traits::of_foreign(flags).when(object.traits.contains(Traits::FOREIGN));
}

pub fn escape(graph: &mut PointsTo, value: ValueId, at: InsnId, is_guess: bool) {
    if graph.is_reference(value) {
        // What escapes only on some paths, as in an error, is not known to escape.
        let is_guess = is_guess || graph.cx.is_summary() && graph.cx.body.control.may_skip(at);
        graph[value].traits |= Traits::SHARED;
        let edge = Edge::new(ValueId::GLOBAL, Link::Holds, value);
        graph.connect(edge.stored(at, Place::Permanent).guessed_if(is_guess));
    }
}

pub fn may_store(graph: &mut PointsTo, call: Call, object: ValueId, holder: ValueId) {
    let effect = Effect::MayStore(object.into(), Place::Unknown);
    graph.change(holder, call.at, Route::Forwarded, effect);
}

/// Puts something with these traits into `holder`, for good.
pub fn gain(graph: &mut PointsTo, holder: ValueId, at: InsnId, traits: Traits) {
    if !traits.is_empty() {
        let gained = graph.put_new(holder, at, Route::Direct, Place::Permanent);
        graph[gained].traits = traits;
    }
}

/// Whatever takes such a view usually copies it, and then holds little of what is behind it.
pub fn is_narrow_view(graph: &PointsTo, value: ValueId) -> bool {
    (graph.cx.call(value)).is_some_and(|call| call.summary.does(Behaviour::NARROWS))
}

/// Where a library's method puts `stored`, if its operands say more than its summary.
fn known_place(graph: &PointsTo, call: Call, stored: ValueId) -> Option<Place> {
    match *call.operands {
        // Under a few keys, a map does not grow.
        [_, key, ..] if call.summary.does(Behaviour::ASSOCIATES) => (key == ValueId::CONSTANT
            || has_few_values(&graph.cx, graph[key].type_key))
        .then_some(Place::Unknown),
        _ if call.callee.is_constructor && call.summary.does(Behaviour::UNPACKS) => {
            graph.cx.call(stored)?.returns_rows().then_some(Place::Rows)
        }
        _ => None,
    }
}

/// As in `if (list.size() < 5) list.add(line)`: how much that adds is not known.
fn is_capped(graph: &PointsTo, add: Call, container: ValueId) -> bool {
    let (cx, control) = (&graph.cx, graph.cx.body.control);
    if !add.summary.links.accumulates || !graph.behaviours.contains(Behaviour::MEASURES) {
        return false;
    }
    let earlier = (add.id.0.saturating_sub(VALUES_FROM_TEST)..add.id.0).map(ValueId);
    let mut sizes = earlier
        .filter_map(|it| cx.call(it))
        .filter(|it| it.summary.does(Behaviour::MEASURES) && it.operands == [container]);
    // A body has no operation for a condition, so a number that is only tested has no user.
    let is_only_tested = |size: Call| {
        cx.fuel.burn(cx.body.value_count())
            && !cx.body.values().any(|it| it.operands.contains(&size.id))
    };
    let is_conditional = || match control.loops_around(add.at).next() {
        Some(around) => around.may_break || control.trip_may_skip(around, add.at..=add.at),
        None => control.may_skip(add.at),
    };
    sizes.any(is_only_tested) && is_conditional()
}

/// Where what a callee stores goes.
pub fn destination(call: Call) -> (Route, Place) {
    let route = match call.summary.links.stores_deep {
        _ if call.callee.is_constructor => Route::Direct,
        true => Route::Deep,
        false => Route::Forwarded,
    };
    let place = if call.summary.links.accumulates {
        Place::Element
    } else {
        Place::Unknown
    };
    (route, place)
}

/// Applies a summary to the operands of a call or, as guesses, to what a lambda captures.
pub fn affect(graph: &mut PointsTo, call: Call, is_guess: bool) {
    let (at, callee, summary) = (call.at, call.callee, call.summary);
    let effects = summary.traits;
    let mut may_be_view = callee.is_constructor && summary.links.is_view;
    for (index, &operand) in call.operands.iter().enumerate() {
        if !graph.is_reference(operand) {
            continue;
        }
        let escapes = summary.escapes.of(index);
        if escapes.may.meet(Holders::GLOBAL) && !applies_a_parameter(graph, call) {
            let is_guess = is_guess || !escapes.known.meet(Holders::GLOBAL);
            escape(graph, operand, at, is_guess);
        }
        if effects.observes.has(index) {
            let depth = if effects.observes_contents {
                Depth::Contents
            } else {
                Depth::Object
            };
            graph.change(operand, at, Route::Direct, Effect::Observe(depth));
        }
        if summary.links.empties.has(index) && !callee.is_constructor {
            let effect = Effect::Remove(Place::Unknown, coverage(graph, call));
            graph.change(operand, at, Route::Forwarded, effect);
        }
        let gained = Traits::KEEP_ALIVE.when(effects.gain_keep_alive.has(index))
            | Traits::RESOURCE.when(effects.gain_resource.has(index));
        // Handing a job to a large program nearly always may put a logger into it.
        let is_item = |it| graph[it].traits.contains(Traits::ITEM);
        if !gained.is_empty() && !graph.origins(operand.into()).any(is_item) {
            gain(graph, operand, at, gained);
        }
        if escapes.may.operands().is_empty() || copies_little_of(graph, call, operand) {
            continue;
        }
        let holders = call.operands.iter().enumerate();
        for (position, &holder) in holders {
            if position == index
                || !escapes.may.operands().has(position)
                || !graph.is_reference(holder)
            {
                continue;
            }
            let (is_known, (route, place)) =
                (escapes.known.operands().has(position), destination(call));
            if is_known && position == 0 && std::mem::take(&mut may_be_view) {
                graph.connect(Edge::new(holder, Link::Views, operand));
            } else if is_known
                && !is_guess
                && !is_narrow_view(graph, operand)
                && !is_capped(graph, call, holder)
            {
                let place = known_place(graph, call, operand).unwrap_or(place);
                graph.change(holder, at, route, Effect::Store(operand.into(), place));
            } else {
                graph.change(holder, at, route, Effect::MayStore(operand.into(), place));
            }
        }
    }
}

fn coverage(graph: &PointsTo, call: Call) -> Coverage {
    let (operands, summary) = (call.operands, call.summary);
    // One that takes a filter or a destination may leave things in.
    let is_selective = || operands[1..].iter().any(|&it| graph.is_reference(it));
    if summary.does(Behaviour::CLEARS) && (summary.does(Behaviour::STORES) || !is_selective()) {
        Coverage::All
    } else if summary.does(Behaviour::TRIMS) {
        Coverage::Capacity
    } else if summary.does(Behaviour::REMOVES) {
        Coverage::One
    } else {
        Coverage::Some
    }
}
