//! Methods that run a function which they are given.
//!
//! What such a method hands to the function does not escape there. Its summary says that the function
//! may hold it, and the caller, which knows the function, works out the rest.

use smallvec::SmallVec;

use super::PointsTo;
use super::graph::CallbackRun;
use super::operands::{escape, may_store};
use crate::ir::{Operands, ValueId};
use crate::memory::context::Call;
use crate::memory::domains::Holders;
use crate::memory::pipeline::Pipeline;
use crate::program::Behaviour;

/// The operands of the call that are functions which it runs.
pub fn callbacks(graph: &PointsTo, call: Call) -> Operands {
    let summary = call.summary;
    if summary.does(Behaviour::CALLS_BACK) {
        // Kotlin passes a number and a null after the arguments of a function that has defaults.
        let last = call.operands.iter().rposition(|&it| graph.is_reference(it));
        return last.map_or(Operands::NONE, Operands::only);
    }
    summary.links.calls_back | Operands::FIRST.when(applies_a_parameter(graph, call))
}

/// As in `action.accept(row)`, where only a caller knows the action.
pub fn applies_a_parameter(graph: &PointsTo, call: Call) -> bool {
    call.summary.does(Behaviour::APPLIES)
        && call
            .operands
            .first()
            .is_some_and(|&it| open_parameter(graph, it).is_some())
}

fn open_parameter(graph: &PointsTo, value: ValueId) -> Option<usize> {
    let index = graph.cx.body.parameter_index(value)?;
    (graph.cx.is_summary() && index < Operands::DISTINCT).then_some(index)
}

/// What the arguments of a function, which is operand `index`, may keep alive.
pub fn sources<'a>(graph: &PointsTo<'a>, call: Call<'a>, index: usize) -> SmallVec<ValueId, 4> {
    let summary = call.summary;
    let fed = match call.operands {
        _ if summary.links.calls_back.has(index) => summary.escapes.to(Holders::operand(index)),
        &[stream, ..] if summary.does(Behaviour::REPEATS) => {
            return Pipeline::kept_by(&graph.cx, stream, None);
        }
        _ => Operands::ALL,
    };
    let others = call.operands.iter().zip(0..).filter(|it| it.1 != index);
    others.filter(|it| fed.has(it.1)).map(|it| *it.0).collect()
}

/// Hands the sources to a function that is no lambda of this method's.
pub fn feed_unseen(graph: &mut PointsTo, call: Call, index: usize) {
    let function = *call.operands.get(index).unwrap_or(&ValueId::UNKNOWN);
    let parameter = open_parameter(graph, function);
    graph
        .callbacks
        .extend(parameter.map(|parameter| CallbackRun {
            call: call.id,
            operand: index,
            parameter,
        }));
    for source in sources(graph, call, index) {
        if parameter.is_none() {
            escape(graph, source, call.at, true);
        } else if graph.is_reference(source) {
            may_store(graph, call, source, function);
        }
    }
}
