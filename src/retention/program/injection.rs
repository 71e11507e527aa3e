//! Finds the fields into which a callee puts a weak collection that it is given.
//!
//! A summary treats parameters as symbols, so it cannot say this of `Cache(Map entries)`.

use fixedbitset::FixedBitSet;

use crate::retention::flags::{Operands, Traits};
use crate::retention::link::{Classes, Facts, NodeId};
use crate::retention::sketch::{Action, ValueId};

/// Enough for a factory, a builder and a chain of constructors.
const CALLS_FOLLOWED: usize = 16;

/// The fields that may get these operands of `callee`, or something made of them.
pub fn fields(classes: &Classes, facts: &Facts, callee: NodeId, given: Operands) -> Vec<NodeId> {
    let mut fields = Vec::new();
    let mut calls: Vec<_> = facts.bodies(callee).map(|body| (body, given)).collect();
    for next in 0..CALLS_FOLLOWED {
        let Some(&(method, given)) = calls.get(next) else {
            break;
        };
        let sketch = classes.sketch(method);
        let mut derived = FixedBitSet::with_capacity(sketch.steps.len() + ValueId::FIXED);
        let parameters = sketch.parameters().filter(|&(index, _)| given.has(index));
        derived.extend(parameters.map(|(_, value)| value.index()));
        // Merges come last in a sketch, so one is looked through where it is used.
        let is_derived = |derived: &FixedBitSet, value: ValueId| {
            let merge = sketch.step(value).filter(|it| it.action == Action::Merge);
            let mut inputs = merge.into_iter().flat_map(|merge| sketch.operands(merge));
            derived.contains(value.index()) || inputs.any(|input| derived.contains(input.index()))
        };
        for (value, step) in sketch.iter() {
            let operands = sketch.operands(step).iter().enumerate();
            let operands = operands.filter(|&(_, &operand)| is_derived(&derived, operand));
            let passed: Operands = operands.map(|(index, _)| index).collect();
            if passed.is_empty() || !matches!(step.action, Action::Put | Action::Call) {
                continue;
            }
            let target = facts.callee(step.symbol());
            let is_plain = target.traits.contains(Traits::PLAIN);
            if step.action == Action::Call {
                derived.set(value.index(), !is_plain);
                calls.extend(facts.bodies(target.node).map(|body| (body, passed)));
            } else if passed.has(1) && !target.result.is_object() {
                // The field of a pair or a node would make the contents of all such weak.
                fields.extend(facts.bodies(target.node));
            }
        }
    }
    fields
}
