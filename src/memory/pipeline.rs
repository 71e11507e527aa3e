//! Follows a `java.util.stream` pipeline back from its last stage to its source.

use smallvec::SmallVec;

use super::context::{Call, Context};
use super::domains::{Amount, Holders, Size};
use crate::ir::{Number, Operands, Operation, ValueId};
use crate::program::{Behaviour, TypeFlags};

/// A longer pipeline is not followed to its source.
const MAX_STAGES: usize = 12;
/// How many collectors, one inside the next, are looked at.
const MAX_COLLECTORS: usize = 5;
/// A stream that is cut to fewer elements than this keeps little of a large source.
const FEW_ELEMENTS: i32 = 10_000;

pub struct Pipeline<'a> {
    /// From the last to the source.
    stages: SmallVec<Call<'a>, 4>,
    /// What the last lambda makes for each element.
    pub element: Option<Size>,
    pub is_filtered: bool,
}

impl<'a> Pipeline<'a> {
    pub fn of(cx: &Context<'a>, stream: ValueId) -> Self {
        let before = |stage: &Call| {
            let wraps_it = stage.summary.escapes.of(0).known.meet(Holders::RESULT)
                || stage.summary.links.returns.has(0);
            cx.call(*stage.operands.first().filter(|_| wraps_it)?)
        };
        let stages: SmallVec<_, 4> = std::iter::successors(cx.call(stream), before)
            .take(MAX_STAGES)
            .collect();
        let lambdas = || {
            stages
                .iter()
                .flat_map(|it| it.operands)
                .filter_map(|&it| cx.lambda(it))
        };
        let maps = |it: &Call| it.callee.result.is_reference();
        Self {
            element: lambdas().find(maps).map(|it| it.sizes().result),
            is_filtered: !lambdas().all(|it| maps(&it)),
            stages,
        }
    }

    /// How many elements it has. `amount` gives a number, or the length of a collection.
    pub fn length(&self, amount: impl Fn(ValueId) -> Amount) -> Amount {
        let after = |length, stage: &Call| match *stage.operands {
            [first, last] if stage.summary.does(Behaviour::RANGES) => {
                amount(last).combine(amount(first), |last, first| (last - first).max(0.0))
            }
            // An upper bound is no size.
            [_, most] if stage.summary.does(Behaviour::LIMITS) => match (length, amount(most)) {
                (Amount::Endless, most) => most,
                (Amount::Constant(length), Amount::Constant(most)) => {
                    Amount::Constant(length.min(most))
                }
                _ => Amount::Unknown,
            },
            _ if stage.summary.does(Behaviour::GENERATES) => Amount::Endless,
            _ if stage.sizes().number != Amount::Unknown => amount(stage.id),
            // The call that made the collection behind the stream.
            _ if self.element.is_some() && !stage.sizes().result.is_nothing() => amount(stage.id),
            _ => length,
        };
        // Only elements that are made anew add to what the collection behind the stream has.
        let source = self
            .stages
            .last()
            .and_then(|it| it.operands.first())
            .filter(|_| self.element.is_some());
        let length = self
            .stages
            .iter()
            .rev()
            .fold(source.map_or(Amount::Unknown, |&it| amount(it)), after);
        if length == Amount::Endless {
            Amount::Unknown
        } else {
            length
        }
    }

    /// Whether what `gathering` makes of it may keep much of its source alive.
    pub fn result_holds_source(&self, cx: &Context<'a>, gathering: Call<'a>) -> bool {
        let detaches = |stage: &Call| {
            let is_few = |&most: &ValueId| {
                most == ValueId::ONE
                    || matches!(
                        cx.body.operation(most),
                        Some(Operation::Number(Number(..FEW_ELEMENTS)))
                    )
            };
            // Lines that are read do not hold their reader.
            stage.sizes().number == Amount::Input
                || stage.summary.does(Behaviour::LIMITS)
                    && stage.operands.last().is_some_and(is_few)
                || stage.summary.does(Behaviour::REDUCES)
                || stage.summary.does(Behaviour::MAPS) && makes_anew(cx, stage)
        };
        !self
            .stages
            .iter()
            .copied()
            .chain(collectors(cx, gathering))
            .any(|it| detaches(&it))
    }
}

/// The collector that a call is given, and those inside it.
pub fn collectors<'a>(cx: &Context<'a>, gathering: Call<'a>) -> impl Iterator<Item = Call<'a>> {
    let inner = |it: &Call<'a>| cx.call(*it.operands.last()?);
    let outermost = gathering
        .operands
        .get(1..)
        .and_then(|it| cx.call(*it.last()?));
    std::iter::successors(outermost, inner).take(MAX_COLLECTORS)
}

/// Whether the stage's functions are all known, and return nothing that holds their argument.
fn makes_anew(cx: &Context, stage: &Call) -> bool {
    let is_detached = |lambda: Call| {
        let made = Holders::RESULT
            | if lambda.callee.is_constructor {
                Holders::operand(0)
            } else {
                Holders::NONE
            };
        let kept = lambda.summary.escapes.to(made) | lambda.summary.links.returns;
        // A name or a number that is taken from an element is little of it.
        let parts = lambda
            .summary
            .links
            .part_of
            .when(!lambda.callee.result_flags.contains(TypeFlags::PLAIN));
        (kept | parts)
            .without((0..lambda.operands.len()).collect::<Operands>())
            .is_empty()
    };
    let mut functions = stage
        .operands
        .iter()
        .skip(stage.callee.has_receiver.into())
        .take(2);
    functions.all(|&it| cx.lambda(it).is_some_and(is_detached))
}
