//! What follows from making a lambda, and from handing it to a callee.

use super::changes::{Effect, Route};
use super::observe::Depth;
use super::{Edge, Heap, Link, Site};
use crate::retention::flags::{Operands, Traits};
use crate::retention::keys::TypeKey;
use crate::retention::sketch::{Action, Step, ValueId};
use crate::retention::summary::{Hazard, Summary};

impl Heap<'_> {
    /// A lambda's body may run at any time after the lambda is made.
    pub(super) fn capture(&mut self, value: ValueId, step: &Step) {
        self.make(value.into(), step, TypeKey::REFERENCE, Traits::empty());
        for &captured in self.sketch.operands(step) {
            if self.is_reference(captured) {
                self.space
                    .graph
                    .connect(Edge::new(value.into(), Link::Holds, captured.into()));
            }
        }
        self.affect_operands(
            step,
            self.facts.callee(step.symbol()),
            self.facts.summary(step.symbol()),
        );
    }

    /// A callee may run a lambda on what its other operands hold. One that does not keep the
    /// lambda is taken to do so during the call.
    #[inline]
    pub(super) fn pass_lambdas(&mut self, value: ValueId, call: &Step, callee: &Summary) {
        for (index, &operand) in self.sketch.operands(call).iter().enumerate() {
            if let Some(lambda) = self
                .sketch
                .step(operand)
                .filter(|made| made.action == Action::Lambda)
            {
                self.keep_for_lambda(value, call, lambda, index);
                if !(callee.retains() | callee.wraps | callee.may_wrap).has(index) {
                    self.run_lambda(value, call, lambda);
                }
            }
        }
    }

    /// What the lambda makes may end up in the call's result, or in its first operand.
    fn keep_for_lambda(&mut self, value: ValueId, call: &Step, lambda: &Step, index: usize) {
        let operands = self.sketch.operands(call);
        if self.has_argument(lambda, self.facts.summary(lambda.symbol()).observes) {
            for &operand in operands {
                self.change(
                    operand.into(),
                    call,
                    Route::Direct,
                    Effect::Observe(Depth::Contents),
                );
            }
        }
        let made = self.facts.made_by(lambda.symbol());
        for holder in [value]
            .into_iter()
            .chain((index > 0).then_some(operands[0]))
        {
            if !made.is_empty() && self.is_reference(holder) {
                self.gain(holder.into(), call, made);
            }
        }
    }

    fn run_lambda(&mut self, value: ValueId, call: &Step, lambda: &Step) {
        let body = self.facts.summary(lambda.symbol());
        if let Some(hazard) = body.hazard.and_then(|hazard| hazard.doubted(1)) {
            self.space.sites.push(Site::new(
                call.at,
                Hazard {
                    source: None,
                    ..hazard
                },
                value,
            ));
        }
        if self.has_argument(lambda, body.retains()) {
            for &operand in self.sketch.operands(call) {
                self.escape(operand.into(), call, false);
            }
        }
    }

    /// Whether any of these operands of the lambda's body is one that it has not captured.
    fn has_argument(&self, lambda: &Step, operands: Operands) -> bool {
        let captured = self.sketch.operands(lambda).len();
        operands
            .indexes()
            .any(|index| index >= captured.min(Operands::DISTINCT))
    }
}
