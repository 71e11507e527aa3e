//! What follows from making a lambda, and from handing it to a callee.

use super::callbacks::{callbacks, feed_unseen, sources};
use super::calls::filling_route;
use super::operands::{affect, escape, gain, make, may_store};
use super::{Coverage, Depth, Edge, Effect, LambdaRun, Link, Place, PointsTo, Route, SizeSource};
use crate::ir::{Operands, TypeKey};
use crate::memory::context::Call;
use crate::memory::domains::{Escape, Holders, Traits};
use crate::memory::keys::slight_arguments;
use crate::memory::models::traits_made_by;
use crate::memory::pipeline::terminal;
use crate::program::{Behaviour, TypeFlags};

/// A lambda's body may run at any time after the lambda is made.
pub fn capture(graph: &mut PointsTo, lambda: Call) {
    let Call { id, at, .. } = lambda;
    make(graph, id, at, TypeKey::REFERENCE, TypeFlags::empty());
    // A factory of weak collections stands for them.
    graph[lambda.id].traits |=
        traits_made_by(lambda.callee, lambda.summary) & Traits::WEAK_COLLECTION;
    for &captured in lambda.operands {
        if graph.is_reference(captured) {
            graph.connect(Edge::new(lambda.id, Link::Holds, captured));
        }
    }
    affect(graph, lambda, true);
    for function in lambda.summary.links.calls_back.indexes() {
        feed_unseen(graph, lambda, function);
    }
}

/// A callee may run a lambda on what its other operands hold. One that does not keep the lambda is
/// taken to do so during the call.
#[inline]
pub fn pass(graph: &mut PointsTo, call: Call) {
    let callbacks = callbacks(graph, call);
    for (index, &operand) in call.operands.iter().enumerate() {
        match graph.cx.lambda(operand) {
            Some(lambda) => pass_lambda(graph, call, (index, lambda), callbacks.has(index)),
            None if callbacks.has(index) => feed_unseen(graph, call, index),
            None => {}
        }
    }
}

fn pass_lambda(
    graph: &mut PointsTo,
    call: Call,
    (index, lambda): (usize, Call),
    is_callback: bool,
) {
    pass_arguments(graph, call, index, lambda);
    pass_results(graph, call, lambda);
    let is_run = call.summary.escapes.of(index).may == Holders::NONE;
    if is_run {
        size_result(graph, call, lambda, index);
    }
    if is_callback {
        size_filling(graph, call, lambda, index);
    }
    if !is_run && !is_callback {
        return;
    }
    note_run(graph, call, (index, lambda), is_run);
    // What goes into something that it has captured is followed there, unless that is a function.
    let body = lambda.summary;
    let captured = (0..lambda.operands.len()).filter(|&it| !body.links.calls_back.has(it));
    let elsewhere = captured
        .map(Holders::operand)
        .fold(Holders::OUTSIDE, Holders::without);
    let kept = body.escapes.to(elsewhere) | body.traits.observes;
    if has_argument(
        lambda,
        kept.without(slight_arguments(&graph.cx, call, lambda)),
    ) {
        for source in sources(graph, call, index) {
            escape(graph, source, call.at, true);
        }
    }
}

/// A stream's lambdas run in the call that ends it.
fn note_run(graph: &mut PointsTo, call: Call, (index, lambda): (usize, Call), is_at_once: bool) {
    let hazards = lambda.summary.hazards;
    if hazards.worst.is_none() && hazards.loop_depth == 0 && !hazards.requests {
        return;
    }
    let running = if is_at_once {
        Some(call)
    } else {
        terminal(&graph.cx, call)
    };
    graph.lambdas_run.extend(running.map(|running| LambdaRun {
        call: running.id,
        lambda: lambda.id,
        is_repeated: call.summary.links.repeats.has(index),
    }));
}

/// The lambda may observe what it is run on, empty it, or put it into something that it has captured.
fn pass_arguments(graph: &mut PointsTo, call: Call, position: usize, lambda: Call) {
    let body = lambda.summary;
    for &other in call.operands.iter().filter(|&&it| it != lambda.id) {
        if has_argument(lambda, body.traits.observes) {
            let effect = Effect::Observe(Depth::Contents);
            graph.change(other, call.at, Route::Direct, effect);
        }
        if has_argument(lambda, body.links.empties) && graph.is_reference(other) {
            let effect = Effect::Remove(Place::Unknown, Coverage::Some);
            graph.change(other, call.at, Route::Forwarded, effect);
        }
    }
    let slight = slight_arguments(&graph.cx, call, lambda);
    for (index, &captured) in lambda.operands.iter().enumerate() {
        let stored = body.escapes.to(Holders::operand(index)).without(slight);
        if graph.is_reference(captured) && has_argument(lambda, stored) {
            for source in sources(graph, call, position) {
                may_store(graph, call, source, captured);
            }
        }
    }
}

/// What the lambda returns may end up in the call's result, or in its first operand.
fn pass_results(graph: &mut PointsTo, call: Call, lambda: Call) {
    if call.summary.does(Behaviour::COMPUTES) {
        let made = lambda.summary.traits.result | Traits::of_type(lambda.callee.result_flags);
        graph[call.id].traits |= made & Traits::WEAK_KEYS;
    }
    let returns_captured = lambda.callee.result.is_reference()
        && (0..lambda.operands.len()).any(|it| lambda.summary.derives_from(it));
    for holder in [call.id, call.operands[0]] {
        if holder != lambda.id && graph.is_reference(holder) {
            let traits = traits_made_by(lambda.callee, lambda.summary);
            gain(graph, holder, call.at, traits);
            if returns_captured {
                may_store(graph, call, lambda.id, holder);
            }
        }
    }
}

/// `timed(() -> load())` gives back the result of the lambda, which is operand `index`.
fn size_result(graph: &mut PointsTo, call: Call, lambda: Call, index: usize) {
    let returns = call.summary.links.part_of.has(index) && call.callee.result.is_object();
    if returns && !lambda.sizes().result.is_nothing() {
        let made = graph.hold_new(call.id, Some(call.at), Place::Unknown);
        graph.note_size(made, call.id, SizeSource::Returned(lambda.id));
    }
}

/// `stream.forEach(it -> list.add(…))` is a loop that fills the list.
fn size_filling(graph: &mut PointsTo, call: Call, lambda: Call, index: usize) {
    let (sizes, body, captures) = (lambda.sizes(), lambda.summary, lambda.operands.len());
    // A call that returns something may have put the elements in there too.
    let alone_gets_an_argument = |container: usize| {
        let only_there = Escape::known(Holders::operand(container));
        !call.callee.result.is_reference()
            && (captures..Operands::DISTINCT).any(|it| body.escapes.of(it) == only_there)
    };
    let filled = match sizes.filling.is_nothing() {
        true => (0..captures).find(|&it| body.links.grows.has(it) || alone_gets_an_argument(it)),
        false => Some(sizes.filled.into()),
    };
    let filled = filled.filter(|&it| body.links.accumulates && !body.links.empties.has(it));
    if let Some(&filled) = filled.and_then(|it| lambda.operands.get(it)) {
        let added = graph.put_new(filled, call.at, filling_route(lambda), Place::Element);
        graph.note_size(added, call.id, SizeSource::Added(index));
    }
}

/// Whether any of these operands of the lambda's body is one that it has not captured.
fn has_argument(lambda: Call, operands: Operands) -> bool {
    let captured = lambda.operands.len().min(Operands::DISTINCT);
    operands.indexes().any(|index| index >= captured)
}
