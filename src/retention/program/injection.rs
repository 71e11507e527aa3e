//! Finds the fields into which a callee puts a weak collection that it is given.
//!
//! A summary treats parameters as symbols, so it cannot say this of `Cache(Map entries)`.

use fixedbitset::FixedBitSet;

use crate::retention::flags::{Operands, Traits};
use crate::retention::heap::Weak;
use crate::retention::link::{Classes, Facts, NodeId};
use crate::retention::sketch::{Action, Sketch, Step, ValueId};

/// Enough for a factory, a builder and a chain of constructors.
const CALLS_FOLLOWED: usize = 16;

/// The fields that may get a weak collection by a call of `callee`.
///
/// A field of type `Object`, or for the factory itself, is left out. It belongs to a pair, a node
/// or a lazy value, and would make the contents of all such weak.
pub fn fields(classes: &Classes, facts: &Facts, callee: NodeId, given: Weak) -> Vec<NodeId> {
    let mut fields = Vec::new();
    let mut calls: Vec<_> = facts.bodies(callee).map(|body| (body, given)).collect();
    for next in 0..CALLS_FOLLOWED {
        let Some(&(method, given)) = calls.get(next) else {
            break;
        };
        let sketch = classes.sketch(method);
        let mut collections = parameters(sketch, given.collections);
        let factories = parameters(sketch, given.factories);
        let is_use = |step: &Step| matches!(step.action, Action::Put | Action::Call);
        for (value, step) in sketch.iter().filter(|(_, step)| is_use(step)) {
            let passed = Weak {
                collections: operands_among(sketch, step, &collections),
                factories: operands_among(sketch, step, &factories),
            };
            let target = facts.callee(step.symbol());
            if step.action == Action::Put {
                if passed.collections.has(1) && !target.result.is_object() {
                    fields.extend(facts.bodies(target.node));
                }
            } else if passed != Weak::default() {
                let sources = facts.summary(step.symbol()).sources();
                let is_derived = !(sources & (passed.collections | passed.factories)).is_empty();
                let is_plain = target.traits.contains(Traits::PLAIN);
                collections.set(value.index(), is_derived && !is_plain);
                calls.extend(facts.bodies(target.node).map(|body| (body, passed)));
            }
        }
    }
    fields
}

/// By value.
fn parameters(sketch: Sketch, operands: Operands) -> FixedBitSet {
    let mut values = FixedBitSet::with_capacity(sketch.steps.len() + ValueId::FIXED);
    let wanted = sketch
        .parameters()
        .filter(|&(index, _)| operands.has(index));
    values.extend(wanted.map(|(_, value)| value.index()));
    values
}

fn operands_among(sketch: Sketch, step: &Step, values: &FixedBitSet) -> Operands {
    // Merges come last in a sketch, so one is looked through where it is used.
    let is_among = |value: ValueId| {
        let merge = sketch.step(value).filter(|it| it.action == Action::Merge);
        let inputs = merge.map_or(&[][..], |merge| sketch.operands(merge));
        (inputs.iter().chain([&value])).any(|input| values.contains(input.index()))
    };
    let operands = sketch.operands(step);
    (0..operands.len())
        .filter(|&it| is_among(operands[it]))
        .collect()
}
