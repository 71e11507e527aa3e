//! Follows a `java.util.stream` pipeline back from its last stage to its source.

use smallvec::SmallVec;

use super::context::{Call, Context};
use super::domains::{Amount, Holders, PartKind, Size};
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
        let before = |stage: &Call| cx.call(*stage.operands.first().filter(|_| is_stage(stage))?);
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
        // Only elements that are made anew add to what a variable's collection has.
        let is_own = self.element.is_some() || self.has_source_to_itself();
        let is_sized =
            |it: &Call| !it.sizes().result.is_nothing() || it.summary.does(Behaviour::COPIES);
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
            _ if is_own && is_sized(stage) => amount(stage.id),
            _ => length,
        };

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

    /// As in `Files.readAllLines(file).stream()`, where no variable has the collection.
    fn has_source_to_itself(&self) -> bool {
        matches!(self.stages[..], [.., first, source] if source.at.next() == first.at)
    }

    /// Whether its elements may keep much of its source alive.
    pub fn holds_source(&self, cx: &Context<'a>) -> bool {
        !self.stages.iter().any(|it| detaches(cx, it))
    }

    /// What the result of `gathering` may keep alive of `stream`. Its filters and comparators are gone by then.
    pub fn kept_by(cx: &Context<'a>, stream: ValueId, gathering: Call<'a>) -> SmallVec<ValueId, 4> {
        let pipeline = Self::of(cx, stream);
        let mut last_stages = collectors(cx, gathering).chain([gathering]);
        if !pipeline.holds_source(cx) || last_stages.any(|it| detaches(cx, &it)) {
            return SmallVec::new();
        }
        let Some((source, later)) = pipeline.stages.split_last() else {
            return SmallVec::from([stream]);
        };
        let is_test = |it: ValueId| {
            cx.lambda(it)
                .is_some_and(|it| !it.callee.result.is_reference())
        };
        let arguments = later.iter().flat_map(|it| &it.operands[1..]).copied();
        arguments
            .filter(|&it| !is_test(it))
            .chain([source.id])
            .collect()
    }
}

/// Whether its result stands for its first operand.
fn is_stage(call: &Call) -> bool {
    call.summary.escapes.of(0).known.meet(Holders::RESULT) || call.summary.links.returns.has(0)
}

/// The call that ends the pipeline of which `stage` is a part, and so runs it.
pub fn terminal<'a>(cx: &Context<'a>, stage: Call<'a>) -> Option<Call<'a>> {
    let next = |stage: &Call<'a>| {
        cx.fuel.burn(cx.body.value_count());
        cx.calls()
            .find(|it| it.operands.first() == Some(&stage.id) && is_stage(stage))
    };
    let mut later = std::iter::successors(next(&stage), next).take(MAX_STAGES);
    later.find(|it| !is_stage(it))
}

/// Whether a bound on a number of elements is like that of a top ten.
pub fn is_few(cx: &Context, most: ValueId) -> bool {
    let is_small = |&it: &ValueId| {
        it == ValueId::ONE
            || matches!(
                cx.body.operation(it),
                Some(Operation::Number(Number(..FEW_ELEMENTS)) | Operation::Parameter(_))
            )
    };
    match cx.call(most) {
        Some(min) => min.summary.does(Behaviour::LIMITS) && min.operands.iter().any(is_small),
        None => is_small(&most),
    }
}

fn detaches(cx: &Context, stage: &Call) -> bool {
    // Lines that are read do not hold their reader.
    stage.sizes().number == Amount::Input
        || stage.summary.does(Behaviour::LIMITS)
            && stage.operands.last().is_some_and(|&it| is_few(cx, it))
        || stage.summary.does(Behaviour::REDUCES)
        || stage.summary.does(Behaviour::MAPS) && makes_anew(cx, stage)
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
        let (summary, links) = (lambda.summary, lambda.summary.links);
        let kept = summary.escapes.to(lambda.result_holders()) | links.returns;
        // A name or a number that is taken from an element is little of it.
        let is_plain = lambda.callee.result_flags.contains(TypeFlags::PLAIN)
            || links.part_kind == PartKind::Plain;
        let captured: Operands = (0..lambda.operands.len()).collect();
        (kept | links.part_of.when(!is_plain))
            .without(captured)
            .is_empty()
    };
    let is_collector = |it: Call| it.callee.result == stage.callee.result;
    let arguments = (stage.operands.iter()).skip(stage.callee.has_receiver.into());
    let mut functions = arguments
        .take(2)
        .filter(|&&it| !cx.call(it).is_some_and(is_collector));
    functions.all(|&it| cx.lambda(it).is_some_and(is_detached))
}
