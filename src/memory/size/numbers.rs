//! Works out the numbers of a body, on demand: array lengths, arguments and the trips of loops.

use super::Estimator;
use crate::ir::{Arithmetic, Loop, Number, Operation, ValueId};
use crate::memory::context::Call;
use crate::memory::domains::{Amount, Argument, Size, Summary, Traits};
use crate::memory::pipeline::Pipeline;
use crate::program::Behaviour;

/// Code says "no limit" with a number at the end of the range.
const NO_LIMIT: i32 = i32::MAX - 15;
/// Sizes are not computed by deeper formulas.
const MAX_DEPTH: u8 = 8;
/// How far, and how wide, a loop's test is searched for a call or a flag.
const TEST_DEPTH: u8 = 3;
const TEST_WIDTH: usize = 4;

/// Of `Math.max(0, length - 10)` only the least value is known, which is no start to count from.
fn is_a_least(call: Option<Call>) -> bool {
    call.is_some_and(|it| it.summary.does(Behaviour::PASSES))
}

/// Whether its result is as long as its first operand.
fn shows_all(view: Call) -> bool {
    let behaviour = view.summary.behaviour;
    behaviour.intersects(Behaviour::VIEWS | Behaviour::PASSES)
        && (behaviour.contains(Behaviour::KEYS) || !behaviour.contains(Behaviour::NARROWS))
}

impl Estimator<'_> {
    /// A number, or the length of a reference.
    pub fn amount(&self, value: ValueId) -> Amount {
        self.amount_within(value, MAX_DEPTH)
    }

    pub(super) fn operand_amount(&self, call: Call, index: usize) -> Amount {
        (call.operands.get(index)).map_or(Amount::Unknown, |&it| self.amount(it))
    }

    /// A size of the callee's, for the operands of this call.
    pub(super) fn bind(&self, size: Size, call: Call) -> Size {
        size.bind(|it| self.operand_amount(call, it), self.cx().threshold())
    }

    fn amount_within(&self, id: ValueId, depth: u8) -> Amount {
        let cx = self.cx();
        let (Some(value), Some(depth)) = (cx.body.get(id), depth.checked_sub(1)) else {
            return match id {
                ValueId::ZERO => Amount::Constant(0.0),
                ValueId::ONE => Amount::Constant(1.0),
                _ => Amount::Unknown,
            };
        };
        let operand = |index: usize| self.amount_within(value.operand(index), depth);
        let parameter = || id.index() - ValueId::FIXED;
        let is_reference = self.snapshot.graph.is_reference(id);
        match value.operation {
            _ if !cx.fuel.burn(1) => Amount::Unknown,
            Operation::Number(Number(NO_LIMIT..)) => Amount::Endless,
            Operation::Number(Number(number)) => Amount::Constant(number.into()),
            Operation::Text(length) => Amount::Constant(length.into()),
            Operation::Length | Operation::NewArray(_) => operand(0),
            Operation::Arithmetic(operation) => match (operand(0), operation) {
                (Amount::Unknown, Arithmetic::Add | Arithmetic::Subtract) => Amount::Unknown,
                (left, _) => left.compute(operation, operand(1)),
            },
            // `args.length > 0 ? parseInt(args[0]) : 5_000_000`
            Operation::Phi
                if let Some(setting) = value.operands.iter().position(|&it| {
                    cx.call(it)
                        .is_some_and(|it| it.summary.does(Behaviour::SETTING))
                }) && value.operands.len() == 2
                    && let Amount::Constant(default) = operand(1 - setting) =>
            {
                Amount::Formula(default, 1)
            }
            Operation::Phi => {
                let inputs = (0..value.operands.len()).map(operand);
                inputs.reduce(Amount::join).unwrap_or_default()
            }
            Operation::Count => match (operand(0), operand(1), operand(2)) {
                (_, Amount::Endless, _) => Amount::Endless,
                _ if is_a_least(cx.call(value.operand(0))) => Amount::Unknown,
                (first, bound, Amount::Constant(stride)) => {
                    let distance = bound.combine(first, |bound, first| (bound - first).abs());
                    distance.compute(Arithmetic::Divide, Amount::Constant(stride.abs()))
                }
                _ => Amount::Unknown,
            },
            Operation::Parameter(_) if cx.is_summary() => Amount::operand(parameter()),
            Operation::Call(..)
                if let Some(call) = cx.call(id)
                    && let Some(told) = self.told_by(call, operand) =>
            {
                told
            }
            _ if is_reference => match self.length(id) {
                // An iterator is as long as its source, which may be an input or a parameter.
                Amount::Unknown
                    if cx.call(id).is_some_and(shows_all)
                        && let source @ (Amount::Input | Amount::Scaled(_)) = operand(0) =>
                {
                    source
                }
                length => length,
            },
            Operation::Parameter(_) => match cx.arguments.and_then(|it| it.of(parameter())) {
                Some(Argument::Number(number)) => number,
                _ => Amount::Unknown,
            },
            _ => match cx.linked(id).map(|it| it.summary) {
                Some(it) if it.does(Behaviour::MEASURES) || it.links.returns.has(0) => operand(0),
                Some(Summary {
                    sizes: Some(sizes), ..
                }) => sizes.number.bind(operand),
                _ => Amount::Unknown,
            },
        }
    }

    /// What the tables say of a call's result, where that outranks its size and its summary.
    fn told_by(&self, call: Call, operand: impl Fn(usize) -> Amount) -> Option<Amount> {
        let summary = call.summary;
        if summary.does(Behaviour::SETTING) {
            return match operand(call.operands.len().checked_sub(1)?) {
                Amount::Constant(default) | Amount::Formula(default, 1) => {
                    Some(Amount::Formula(default, 1))
                }
                _ => None,
            };
        }
        let is_counted = summary.does(Behaviour::INPUT_LENGTH) || summary.does(Behaviour::STREAMS);
        is_counted.then(|| match self.reads_little(call) {
            true => Amount::Unknown,
            false => call.sizes().number.bind(operand),
        })
    }

    /// Whether the call is given an input that is small by its nature.
    pub(super) fn reads_little(&self, call: Call) -> bool {
        (call.operands.iter()).any(|&it| {
            self.snapshot
                .graph
                .own_traits(it.into())
                .contains(Traits::SMALL_INPUT)
        })
    }

    fn length(&self, value: ValueId) -> Amount {
        let (size, own_type) = (self.size(value), self.snapshot.graph[value].type_key);
        // A container of one large array is not as long as that array.
        match size.piece.is_none() && size.carrier.is_primitive_array() && size.carrier != own_type
        {
            true => Amount::Unknown,
            false => size.length(),
        }
    }

    /// How often the loop goes round, and whether that is exact or only the most.
    pub fn trips(&self, around: &Loop) -> (Amount, bool) {
        let index = self.cx().body.control.loops.element_offset(around);
        let known = &self.sizes.trips[index.expect("the loop is one of the body's")];
        known.get().unwrap_or_else(|| {
            // A loop over the very container that it fills finds this.
            known.set(Some((Amount::Unknown, false)));
            let trips = self.count_trips(around);
            known.set(Some(trips));
            trips
        })
    }

    /// How often a call runs the function that is this operand.
    pub fn runs(&self, call: Call, function: usize) -> Amount {
        let runs_over_input = call.summary.links.runs_over_input.has(function);
        let graph = self.snapshot.graph;
        let is_short_stream = |&it: &ValueId| {
            graph[it].traits.contains(Traits::IN_MEMORY)
                && !graph[it].is_plain
                && !self.size(it).is_large(self.cx().threshold())
        };
        let reads_little = || self.reads_little(call) || call.operands.iter().any(is_short_stream);
        match *call.operands {
            _ if runs_over_input && !reads_little() => Amount::Input,
            [stream, ..] if call.summary.does(Behaviour::REPEATS) => {
                Pipeline::of(self.cx(), stream).length(|it| self.amount(it))
            }
            _ => Amount::Unknown,
        }
    }

    pub fn runs_once(&self, around: &Loop) -> bool {
        matches!(self.trips(around).0, Amount::Constant(..=1.0))
    }

    fn count_trips(&self, around: &Loop) -> (Amount, bool) {
        let Some(test) = self.cx().body.get(around.trips) else {
            return (Amount::Unknown, false);
        };
        if test.operation == Operation::Count {
            return match self.amount(test.id) {
                Amount::Input | Amount::Formula(..) if around.may_break => (Amount::Unknown, false),
                trips => (trips.if_telling(), !around.may_break),
            };
        }
        let tests = |what: fn(&Summary) -> bool| {
            (test.operands.iter()).any(|&it| self.comes_from(it, what, TEST_DEPTH))
        };
        let measures = || tests(|it| it.does(Behaviour::MEASURES));
        let trips = match *test.operands {
            [] => Amount::Endless,
            _ if tests(|it| it.hazards.polls) => Amount::Endless,
            _ if around.may_break => Amount::Unknown,
            _ if tests(|it| it.hazards.reads) => self.input_read(test.operands),
            // `while (iterator.hasNext())`, and the like for the rows of a query.
            [only] if !self.snapshot.graph.is_reference(only) => {
                return (self.amount(only).if_telling(), measures());
            }
            // `while (list.size() < bound)`
            [_, bound] if measures() => self.amount(bound),
            _ => Amount::Unknown,
        };
        (trips, false)
    }

    /// Whether a value is computed from the result of such a call or field.
    fn comes_from(&self, id: ValueId, what: fn(&Summary) -> bool, depth: u8) -> bool {
        let Some(value) = self.cx().body.get(id) else {
            return false;
        };
        let mut inputs = value.operands.iter().take(TEST_WIDTH);
        match value.operation {
            Operation::Call(it, _) | Operation::Get(it) => what(self.cx().link(value, it).summary),
            Operation::Phi | Operation::Arithmetic(_) if depth > 0 => {
                inputs.any(|&it| self.comes_from(it, what, depth - 1))
            }
            _ => false,
        }
    }

    /// How much a loop reads that ends on comparing these values, one of which it has read.
    fn input_read(&self, tested: &[ValueId]) -> Amount {
        let (cx, mut read) = (self.cx(), Amount::Input);
        let latest = |&id: &ValueId| match cx.body.get(id)? {
            phi if phi.operation == Operation::Phi => cx.body.get(*phi.operands.last()?),
            value => Some(value),
        };
        for value in tested.iter().filter_map(latest) {
            match (value.operation, value.operands) {
                // It stops at a delimiter, not at the end.
                (Operation::Number(Number(2..)), _) => return Amount::Unknown,
                _ if cx.call(value.id).is_some_and(|it| self.reads_little(it)) => {
                    return Amount::Unknown;
                }
                (Operation::Call(..), &[stream, ..])
                    if self.traits.is_in_memory(self.snapshot.graph, stream) =>
                {
                    let is_large = self.size(stream).is_large(cx.threshold());
                    read = if is_large {
                        Amount::Input
                    } else {
                        Amount::Unknown
                    };
                }
                _ => {}
            }
        }
        read
    }
}
