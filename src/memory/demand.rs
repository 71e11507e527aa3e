//! Which methods lint needs a summary of.
//!
//! Every finding starts from something that is rare in code: an input, a large number, an item from
//! a queue, a weak map. So the solver starts from the methods that mention one. It goes down to all
//! that they call, and up to a caller only while a summary still tells of such a thing.
//!
//! These tests look at no objects, and err towards "yes". A test compares the findings with those
//! that summaries of the whole program give.

use super::domains::{Amount, HazardKind, Size, Summary, Traits};
use super::summaries::Summaries;
use crate::config::Config;
use crate::finding::Rule;
use crate::ir::{Arithmetic, Body, Number, Operation, TypeKey, Value};
use crate::program::{Behaviour, NodeId, Program, TypeFlags};

/// So many `long`s make a substantial piece. Smaller numbers get large only as a product.
const NOTABLE_NUMBER: i32 = 128;
/// The bytes of the largest element of an array.
const ELEMENT_BYTES: f64 = 8.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Demand {
    /// The methods in which a default lint can have a finding, and what those depend on.
    Suspects,
    Everything,
}

impl Demand {
    pub fn of(config: &Config) -> Self {
        let looks_at_any_value =
            [Rule::FragileKeepAlive, Rule::DeadStore].map(|it| config.enabled(it));
        match looks_at_any_value.contains(&true) || config.threshold < Config::DEFAULT_THRESHOLD {
            true => Self::Everything,
            false => Self::Suspects,
        }
    }
}

/// To which callers a summary may give a finding, or a summary that tells of one in turn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Interest {
    None,
    /// It matters only to a loop, here or in a caller that is handed the result.
    Loops,
    All,
}

impl Interest {
    pub fn of(summary: &Summary) -> Self {
        // Small objects are many only if a number or an input says so, and that is a source itself.
        let has_small_pieces = |size: Size| size.piece.is_some_and(|it| it < NOTABLE_NUMBER as f32);
        let is_notable = |size: Size| {
            size.is_substantial()
                || size.open_ended
                || size
                    .scaled
                    .is_some_and(|it| it.factor > ELEMENT_BYTES && !has_small_pieces(size))
        };
        let has_sizes = summary.sizes.as_deref().is_some_and(|it| {
            let is_large_number = match it.number {
                Amount::Unknown => false,
                Amount::Constant(number) => number >= NOTABLE_NUMBER.into(),
                Amount::Scaled(product) => product.factor > 1.0 || it.number.is_large_by_shape(),
                Amount::Formula(..) | Amount::Input | Amount::Endless => true,
            };
            is_large_number
                || [it.result, it.filling, it.allocation]
                    .into_iter()
                    .any(is_notable)
        });
        let by_tables = Behaviour::READS_ALL | Behaviour::CLEANS | Behaviour::SETS_PER_THREAD;
        let (traits, hazards) = (summary.traits.result, summary.hazards);
        let may_idle = (hazards.worst).is_some_and(|it| {
            matches!(it.kind, HazardKind::Wait | HazardKind::Nap) && it.doubt <= 1
        });
        if has_sizes
            || may_idle
            || !summary.links.runs_over_input.is_empty()
            || summary.behaviour.intersects(by_tables)
            || traits.contains(Traits::WEAK_KEYS)
        {
            Self::All
        } else if hazards.reads || summary.links.unfolds {
            Self::Loops
        } else {
            Self::None
        }
    }
}

/// Whether the method may have a finding, or pass on what gives a caller one.
pub fn is_suspect(program: &Program, summaries: &Summaries, method: NodeId) -> bool {
    let body = program.members.body(method);
    let is_weak_map = |flags: TypeFlags| flags.contains(TypeFlags::WEAK_KEYS);
    let returns = |it| matches!(it, Operation::ReturnReference | Operation::ReturnNumber);
    let reaches_a_loop = || !body.control.loops.is_empty() || body.operations().any(returns);
    let is_source = |value: Value| match value.operation {
        Operation::Number(Number(number)) => number >= NOTABLE_NUMBER,
        Operation::Text(length) => i32::from(length) >= NOTABLE_NUMBER,
        Operation::Arithmetic(it) => matches!(it, Arithmetic::Multiply | Arithmetic::ShiftLeft),
        Operation::NewArray(class) => {
            value.operands.len() > 1
                || class.is_primitive_array() && body.control.is_in_loop(value.at)
        }
        Operation::Count => matches!(body.operation(value.operand(1)), Some(Operation::Number(_))),
        Operation::New(class) | Operation::Parameter(class) => {
            is_weak_map(program.types.flags(class))
        }
        Operation::Put(field) => may_unfold(body, value, program.calls.callee(field).result),
        operation => operation.dependency().is_some_and(|symbol| {
            let callee = program.calls.callee(symbol);
            let may_build_a_tree = callee.node == method && callee.result.is_reference();
            may_build_a_tree
                || is_weak_map(callee.result_flags)
                || match summaries.interest(callee.node) {
                    Interest::None => false,
                    Interest::Loops => reaches_a_loop(),
                    Interest::All => true,
                }
        }),
    };
    body.values().any(is_source)
}

/// The `tail` of a lazy list stores another cell in its own, on some paths.
fn may_unfold(body: Body, put: Value, field: TypeKey) -> bool {
    body.operation(put.operand(0)) == Some(Operation::Parameter(field))
        && body.control.may_skip(put.at)
}
