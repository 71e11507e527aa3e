//! How large a copy is, and what a builder or a buffer gains when something is appended.

use super::Estimator;
use crate::ir::{Loop, Operation, TypeKey, ValueId};
use crate::memory::context::Call;
use crate::memory::domains::{Amount, HazardKind, Size};
use crate::memory::points_to::{Certainty, Edge};
use crate::program::Behaviour;

/// How many writes to a buffer are searched for one that copies an input.
const WRITES_SEARCHED: usize = 4;

/// The result of a call that copies its operands.
pub fn copied(estimator: Estimator, call: Call) -> Size {
    let result = call.callee.result;
    match *call.operands {
        [buffer] if call.summary.does(Behaviour::READS_ALL) => drained(estimator, call, buffer),
        // A range is as large as an input only if its end says so.
        [.., array, from, to]
            if result.is_primitive_array() && is_range(estimator, [array, from, to]) =>
        {
            match [from, to].map(|it| estimator.amount(it)) {
                [Amount::Constant(_), Amount::Input] => Size::of(Amount::Input, result),
                _ => Size::default(),
            }
        }
        _ => copy(estimator, call.operands, result),
    }
}

/// The size of a flat copy of the operands.
fn copy(estimator: Estimator, operands: &[ValueId], carrier: TypeKey) -> Size {
    let (graph, cx) = (estimator.snapshot.graph, estimator.cx());
    let of = |&operand: &ValueId| {
        let elements = |bytes| {
            let bytes = estimator.amount(operand).times(Amount::Constant(bytes));
            Size::of(bytes, carrier)
        };
        match cx.body.operation(operand) {
            Some(Operation::Text(_)) => elements(1.0),
            Some(Operation::Parameter(it)) if cx.is_summary() && it.is_primitive_array() => {
                elements(it.element_bytes())
            }
            Some(Operation::Parameter(it)) if cx.is_summary() && it.is_string() => {
                elements(1.0).loosely()
            }
            _ => estimator.size(operand),
        }
    };
    let sizes = (operands.iter().filter(|&&it| graph.is_reference(it))).map(of);
    let mut all = sizes.fold(Size::default(), |all, it| all.plus(it, cx.threshold()));
    (all.carrier, all.piece) = (carrier, None);
    all
}

/// A buffer that others filled, or a loop of unknown length did, is taken to hold an input.
fn drained(estimator: Estimator, call: Call, buffer: ValueId) -> Size {
    let (graph, cx) = (estimator.snapshot.graph, estimator.cx());
    let edges = estimator.snapshot.edges_from(buffer.into());
    let writes = edges.filter(|it| it.place.accumulates() && it.certainty == Certainty::Known);
    // A byte at a time, and not to the end, is how a name or a line is read.
    let is_of_a_block = |it: &&Edge| {
        cx.calls().any(|call| {
            Some(call.at) == it.at
                && call
                    .operands
                    .iter()
                    .skip(1)
                    .any(|&it| graph.is_reference(it))
        })
    };
    let writes = writes.take(WRITES_SEARCHED).filter(is_of_a_block);
    let mut loops =
        writes.filter_map(|it| cx.body.control.loops_since(graph[buffer].at, it.at?).next());
    let reads_on = |around: &Loop| {
        let inside = cx
            .calls()
            .filter(|&it| around.contains(it.at) && !estimator.reads_little(it));
        let mut hazards = inside.filter_map(|it| it.summary.hazards.worst);
        estimator.trips(around).0 == Amount::Unknown
            && hazards.any(|it| it.kind == HazardKind::BlockingInput)
    };
    let mut size = copy(estimator, call.operands, call.callee.result);
    size.grows |= cx.body.parameter_index(buffer).is_some() || loops.any(reads_on);
    size
}

/// Whether these operands are an array or a text, and two numbers that pick a part of it.
fn is_range(estimator: Estimator, [whole, start, extent]: [ValueId; 3]) -> bool {
    let is_reference = |it| {
        [ValueId::CONSTANT, ValueId::NULL].contains(&it)
            || estimator.snapshot.graph.is_reference(it)
    };
    is_reference(whole) && !is_reference(start) && !is_reference(extent)
}

pub fn appended(estimator: Estimator, operands: &[ValueId]) -> Size {
    let bytes = |amount| Size::of(amount, TypeKey::REFERENCE);
    let size = match *operands {
        [_, array, offset, length] | [_, array, offset, length, _]
            if is_range(estimator, [array, offset, length]) =>
        {
            bytes(estimator.amount(length))
        }
        _ => copy(estimator, &operands[1..], TypeKey::REFERENCE),
    };
    if size.is_nothing() {
        Size::one_byte()
    } else {
        size
    }
}
