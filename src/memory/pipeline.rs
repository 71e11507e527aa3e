//! Follows a `java.util.stream` pipeline back from its last stage to its source.

use smallvec::SmallVec;

use super::context::{Call, Context};
use super::domains::{Amount, Holders, PartKind, Size};
use super::keys::shows_only_keys;
use crate::ir::{Number, Operands, Operation, ValueId};
use crate::program::Behaviour;

/// A longer pipeline is not followed to its source.
const MAX_STAGES: usize = 12;
/// How many collectors, one inside the next, are looked at.
const MAX_COLLECTORS: usize = 5;
/// A stream that is cut to fewer elements than this keeps little of a large source.
pub const FEW_ELEMENTS: i32 = 10_000;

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

    /// What the elements of `stream` may keep much of, once they have also passed through `last`.
    /// Its filters and comparators are no part of that.
    pub fn kept_by(
        cx: &Context<'a>,
        stream: ValueId,
        last: Option<Call<'a>>,
    ) -> SmallVec<ValueId, 4> {
        let last = last
            .into_iter()
            .flat_map(|it| collectors(cx, it).chain([it]));
        let stages = Self::of(cx, stream).stages;
        let source = stages.last().map_or(stream, |it| it.id);
        let yields_a_capture = |lambda: Call| {
            result_operands(cx, lambda)
                .indexes()
                .any(|it| it < lambda.operands.len())
        };
        let mut kept = SmallVec::new();
        for stage in last.chain(stages) {
            let functions = stage.operands.iter().filter_map(|&it| cx.lambda(it));
            kept.extend(functions.filter(|&it| yields_a_capture(it)).map(|it| it.id));
            if detaches(cx, &stage) {
                return kept;
            }
            let arguments = stage.operands.iter().skip(1).copied();
            kept.extend(arguments.filter(|&it| cx.lambda(it).is_none()));
        }
        kept.push(source);
        kept
    }
}

/// Whether its result stands for its first operand.
fn is_stage(call: &Call) -> bool {
    call.summary.escapes.of(0).known.meet(Holders::RESULT) || call.summary.links.returns.has(0)
}

/// The call that ends the pipeline of which `stage` is a part, and so runs it.
pub fn terminal<'a>(cx: &Context<'a>, stage: Call<'a>) -> Option<Call<'a>> {
    let next = |stage: &Call<'a>| {
        if !is_stage(stage) {
            return None;
        }
        cx.fuel.burn(cx.body.value_count());
        cx.calls().find(|it| it.operands.first() == Some(&stage.id))
    };
    let mut later = std::iter::successors(next(&stage), next).take(MAX_STAGES);
    later.find(|it| !is_stage(it))
}

/// How many elements a call such as `limit(10)` or `subList(0, 10)` takes at most, if that is few.
#[inline]
pub fn first_few(cx: &Context, call: &Call) -> Option<i32> {
    let bound = match *call.operands {
        [.., bound] if call.summary.does(Behaviour::LIMITS) => bound,
        [_, ValueId::ZERO, end] if call.summary.does(Behaviour::NARROWS) => end,
        _ => return None,
    };
    let if_few = |&it: &ValueId| match cx.body.operation(it) {
        Some(Operation::Number(Number(number @ ..FEW_ELEMENTS))) => Some(number),
        _ => (it == ValueId::ONE).then_some(1),
    };
    match cx.call(bound) {
        Some(min) if min.summary.does(Behaviour::LIMITS) => min.operands.iter().find_map(if_few),
        _ => if_few(&bound),
    }
}

fn detaches(cx: &Context, stage: &Call) -> bool {
    // Lines that are read do not hold their reader.
    stage.sizes().number == Amount::Input
        || stage.summary.does(Behaviour::LIMITS) && first_few(cx, stage).is_some()
        || stage.summary.does(Behaviour::REDUCES)
        || shows_only_keys(cx, stage)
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

/// The operands of a lambda's body that its result may keep much of.
fn result_operands(cx: &Context, lambda: Call) -> Operands {
    let (summary, links, result) = (lambda.summary, lambda.summary.links, lambda.callee.result);
    // A name or a number that is taken from an element is little of it.
    let is_slight = links.part_kind == PartKind::Plain || cx.is_slight(result);
    let kept = summary.escapes.to(lambda.result_holders()) | links.returns;
    (kept | links.part_of.when(!is_slight)).when(result.is_reference())
}

/// Whether the stage's functions are all known, and return nothing that holds their argument.
fn makes_anew(cx: &Context, stage: &Call) -> bool {
    let is_detached = |lambda: Call| {
        result_operands(cx, lambda)
            .indexes()
            .all(|it| it < lambda.operands.len())
    };
    let is_collector = |&it: &ValueId| {
        cx.call(it)
            .is_some_and(|it| it.callee.result == stage.callee.result)
    };
    let arguments = (stage.operands.iter()).skip(stage.callee.has_receiver.into());
    let mut functions = arguments.take(2).filter(|it| !is_collector(it));
    functions.all(|&it| cx.lambda(it).is_some_and(is_detached))
}
