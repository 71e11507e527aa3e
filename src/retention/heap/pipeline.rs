//! The size of what a stream yields: how many elements its source has, and what its lambdas make.

use super::Heap;
use super::weigh::{REFERENCE_BYTES, SMALLEST_OBJECT_BYTES, overhead};
use crate::retention::sketch::{Action, Step, ValueId};
use crate::retention::summary::{Amount, Manner, Size};

/// A longer pipeline is not followed to its source.
const MAX_STAGES: usize = 12;
const MAX_COLLECTORS: usize = 4;

#[derive(Clone, Copy, Default)]
pub struct Pipeline<'a> {
    /// The stage that says how many elements there are.
    counted_by: Option<&'a Step>,
    /// What the last lambda makes for each element.
    element: Option<Size>,
    is_filtered: bool,
    /// Whether its elements are read from an input, and so do not hold its source.
    pub is_read: bool,
}

impl<'a> Heap<'a> {
    pub(super) fn pipeline(&self, stream: ValueId) -> Pipeline<'a> {
        let mut pipeline = Pipeline::default();
        let call = |value| self.sketch.call(value);
        let before = |stage: &&Step| {
            call(*self.sketch.operands(stage).first()?)
                .filter(|_| self.facts.summary(stage.symbol()).wraps.has(0))
        };
        for stage in std::iter::successors(call(stream), before).take(MAX_STAGES) {
            let counts = self
                .facts
                .summary(stage.symbol())
                .sizes
                .as_ref()
                .is_some_and(|sizes| sizes.number != Amount::Unknown);
            if counts && pipeline.counted_by.is_none() {
                pipeline.counted_by = Some(stage);
            }
            let lambdas = self
                .sketch
                .operands(stage)
                .iter()
                .filter_map(|&operand| self.sketch.step(operand));
            for lambda in lambdas.filter(|step| step.action == Action::Lambda) {
                let body = self.facts.summary(lambda.symbol());
                if !self.facts.callee(lambda.symbol()).result.is_reference() {
                    pipeline.is_filtered = true;
                } else if pipeline.element.is_none() {
                    pipeline.element = Some(
                        body.sizes
                            .as_ref()
                            .map(|sizes| sizes.result)
                            .unwrap_or_default(),
                    );
                }
            }
        }
        let reads = |stage: &Step| {
            self.facts
                .summary(stage.symbol())
                .sizes
                .as_ref()
                .is_some_and(|sizes| sizes.number == Amount::Input)
        };
        pipeline.is_read = pipeline.counted_by.is_some_and(reads);
        pipeline
    }

    fn element_count(&mut self, pipeline: &Pipeline) -> Amount {
        pipeline.counted_by.map_or(Amount::Unknown, |stage| {
            let sizes = self.facts.summary(stage.symbol()).sizes.as_ref();
            let operands = self.sketch.operands(stage);
            sizes.map_or(Amount::Unknown, |sizes| {
                sizes
                    .number
                    .bind(|index| self.operand_amount(operands, index))
            })
        })
    }

    /// Whether the call's last operand is a collector that keeps little, or ends in such a one.
    fn has_reducer(&self, call: &Step, depth: usize) -> bool {
        let last = self.sketch.operands(call).last();
        let collector = last.and_then(|&last| self.sketch.call(last));
        collector.is_some_and(|collector| {
            let manner = self.facts.summary(collector.symbol()).manner;
            manner.contains(Manner::REDUCES) || depth > 0 && self.has_reducer(collector, depth - 1)
        })
    }

    /// What the lambda that a call runs on each element of a stream adds to a container in all.
    pub(super) fn added_for_each(&mut self, call: &Step) -> Size {
        let &[stream, lambda] = self.sketch.operands(call) else {
            return Size::default();
        };
        let count = self.element_count(&self.pipeline(stream));
        let each = self.of_lambda(lambda, |sizes| sizes.filling);
        // The lambda may add on only some of its calls.
        each.repeated(count, false, self.facts.threshold)
    }

    /// The size of the result of a call that gathers a stream's elements.
    pub(super) fn gathered(&mut self, call: &Step) -> Size {
        if self.has_reducer(call, MAX_COLLECTORS) {
            return Size::default();
        }
        let threshold = self.facts.threshold;
        let result = self.facts.callee(call.symbol()).result;
        let pipeline = self
            .sketch
            .operands(call)
            .first()
            .map(|&stream| self.pipeline(stream))
            .unwrap_or_default();
        let count = self.element_count(&pipeline);
        let each = match pipeline
            .element
            .map(|made| made.bind(|_| Amount::Unknown, threshold))
        {
            _ if result.is_primitive_array() => {
                Size::of(Amount::Constant(result.element_bytes()), result)
            }
            Some(made) => made.plus(
                overhead(REFERENCE_BYTES + SMALLEST_OBJECT_BYTES, made),
                threshold,
            ),
            None => overhead(REFERENCE_BYTES, Size::default()),
        };
        let all = each.repeated(count, !pipeline.is_filtered, threshold);
        Size {
            piece: all.piece.filter(|_| !result.is_primitive_array()),
            ..all
        }
    }
}
