//! How large each object is by itself, and what the method allocates.

use super::copies::{appended, copied};
use super::retained::{REFERENCE_BYTES, SMALLEST_OBJECT_BYTES, with_overhead};
use super::{Allocation, Estimator, ObjectSizes};
use crate::ir::{Operation, TypeKey, Value, ValueId};
use crate::memory::context::Call;
use crate::memory::domains::{Amount, HazardKind, Size, Traits};
use crate::memory::escape::ObjectEscapes;
use crate::memory::lazy_lists;
use crate::memory::pipeline::{Pipeline, collectors};
use crate::memory::points_to::{Certainty, Edge, Link, ObjectId, Place, SizeSource, Snapshot};
use crate::memory::traits::ObjectTraits;
use crate::program::{Behaviour, TypeFlags};

/// Through how many streams, one around the next, a write is followed.
const STREAMS_SEARCHED: usize = 4;

/// `snapshot` shows the graph as the method returns.
pub fn measure(snapshot: Snapshot, traits: &ObjectTraits, escapes: &ObjectEscapes) -> ObjectSizes {
    let (graph, mut sizes) = (snapshot.graph, ObjectSizes::default());
    let (loops, threshold) = (graph.cx.body.control.loops, graph.cx.threshold());
    sizes.trips.resize(loops.len(), None.into());
    if graph.has_sizes {
        sizes.own.resize(graph.objects.len(), Size::default());
        // In the order of the code, since a copy is as large as what has been measured before it.
        for &(object, by, source) in &graph.sized {
            let Some(value) = graph.cx.body.get(by) else {
                continue;
            };
            let so_far = Estimator::new(snapshot, traits, escapes, &sizes);
            let mut size = own_size(so_far, value, source).unwrap_or_default();
            size.grows = size.grows && !is_small_by_nature(so_far, by);
            if matches!(source, SizeSource::Appended | SizeSource::Filling)
                && is_compressed(so_far, value)
            {
                size = size.loosely();
            }
            // What is copied to a file takes no memory.
            let is_kept = || {
                graph.cx.fuel.burn(graph.edges.len())
                    && graph.edges.iter().any(|it| it.to == object)
            };
            let is_lost = source == SizeSource::Filling && size.grows && !is_kept();
            if !is_lost && is_hazard(so_far, by, source, size) {
                let (at, value, is_gradual) = (value.at, by, false);
                sizes.allocations.push(Allocation {
                    at,
                    value,
                    size,
                    is_gradual,
                });
            }
            if source != SizeSource::Temporary && !size.is_nothing() {
                (sizes.own[object.index()], sizes.total) =
                    (size, sizes.total.plus(size, threshold));
            }
        }
        // A loop may have been counted before what it runs over was measured.
        sizes.trips.fill(None.into());
        for edge in snapshot.edges.iter().take_while(|_| !loops.is_empty()) {
            let estimator = Estimator::new(snapshot, traits, escapes, &sizes);
            if let Some(allocation) = filled_by_loop(estimator, edge) {
                sizes.total = sizes.total.plus(allocation.size, threshold);
                sizes.allocations.push(allocation);
            }
        }
    }
    for walk in lazy_lists::walks(graph) {
        if let Some(allocation) = unfolded(Estimator::new(snapshot, traits, escapes, &sizes), walk)
        {
            sizes.total = sizes.total.plus(allocation.size, threshold);
            sizes.allocations.push(allocation);
        }
    }
    for around in loops {
        Estimator::new(snapshot, traits, escapes, &sizes).trips(around);
    }
    sizes
}

/// A copy of something that merely grows with the input is none: nearly all code that handles text
/// would have a finding.
fn is_hazard(estimator: Estimator, by: ValueId, source: SizeSource, size: Size) -> bool {
    let cx = estimator.cx();
    let effects = || cx.call(by).map(|it| it.sizes()).unwrap_or_default();
    match source {
        SizeSource::Argument | SizeSource::Appended | SizeSource::Growth => false,
        _ if !size.grows || size.is_proved(cx.threshold()) => true,
        // Each step of a sum of matrices is no hazard, and nor is a table that is not square.
        SizeSource::Result | SizeSource::Filling
            if size.is_by_shape && effects().result.branching == 0 =>
        {
            cx.call(by)
                .is_some_and(|it| it.summary.does(Behaviour::PRESIZED))
        }
        SizeSource::Array if size.is_by_shape => cx
            .body
            .get(by)
            .is_some_and(|it| it.operands.iter().all(|&side| side == it.operand(0))),
        SizeSource::Array
        | SizeSource::Gathered
        | SizeSource::Added(_)
        | SizeSource::Returned(_) => true,
        SizeSource::Result => effects().result.may_be_large(cx.threshold()),
        SizeSource::Filling => effects().filling.may_be_large(cx.threshold()),
        SizeSource::Temporary | SizeSource::Copy => false,
    }
}

/// What is read from a small input, and what is parsed into a few numbers and strings.
fn is_small_by_nature(estimator: Estimator, by: ValueId) -> bool {
    let cx = estimator.cx();
    let is_flat = || {
        cx.flags(estimator.snapshot.graph[by].type_key)
            .contains(TypeFlags::FLAT)
    };
    let is_parsed = |it: Call| {
        it.callee.result.is_object()
            && it
                .summary
                .behaviour
                .intersects(Behaviour::READS_ALL | Behaviour::COPIES)
    };
    // From a stream that others opened, an object is a message or a part of another.
    let is_message = |it: Call| {
        let is_opened_here = |&it: &ValueId| {
            matches!(cx.body.operation(it), Some(Operation::New(_)))
                && estimator.traits.of(it).reach.contains(Traits::RESOURCE)
        };
        it.summary.does(Behaviour::DESERIALISES) && !it.operands.iter().any(is_opened_here)
    };
    cx.call(by).is_some_and(|it| {
        estimator.reads_little(it) || is_parsed(it) && is_flat() || is_message(it)
    })
}

/// Whether what a call writes passes through a compressor, so that next to nothing may arrive.
fn is_compressed(estimator: Estimator, write: Value) -> bool {
    let graph = estimator.snapshot.graph;
    let under = |&it: &ObjectId| Some(graph.edges_from(it).find(|it| it.link == Link::Views)?.to);
    let mut streams = write
        .operands
        .iter()
        .flat_map(|&it| std::iter::successors(Some(it.into()), under).take(STREAMS_SEARCHED));
    streams.any(|it| {
        graph
            .cx
            .flags(graph[it].type_key)
            .contains(TypeFlags::COMPRESSES)
    })
}

fn own_size(estimator: Estimator, value: Value, source: SizeSource) -> Option<Size> {
    let cx = estimator.cx();
    let call = match value.operation {
        Operation::Parameter(_) => return cx.handed_over(cx.body.parameter_index(value.id)?),
        Operation::NewArray(innermost) => return Some(array(estimator, value, innermost)),
        _ => cx.call(value.id)?,
    };
    let effects = call.sizes();
    Some(match source {
        SizeSource::Argument | SizeSource::Array => return None,
        SizeSource::Copy => copied(estimator, call),
        SizeSource::Appended => appended(estimator, call.operands),
        SizeSource::Gathered => gathered(estimator, call)?,
        SizeSource::Growth => Size::one_byte(),
        SizeSource::Added(function) => {
            let lambda = cx.lambda(call.operands[function])?;
            let each = estimator.bind(lambda.sizes().filling, lambda);
            let each = each.join(Size::one_byte(), cx.threshold());
            // The lambda may add on only some of its calls.
            each.repeated(estimator.runs(call, function), false, cx.threshold())
        }
        SizeSource::Returned(lambda) => {
            let lambda = cx.lambda(lambda)?;
            estimator.bind(lambda.sizes().result, lambda)
        }
        _ if call.summary.does(Behaviour::PRESIZED_LAZILY) && !is_stored_into(estimator, call) => {
            return None;
        }
        SizeSource::Result => estimator.bind(effects.result, call),
        SizeSource::Filling => estimator.bind(effects.filling, call),
        SizeSource::Temporary => estimator.bind(effects.allocation, call),
    })
}

fn array(estimator: Estimator, array: Value, innermost: TypeKey) -> Size {
    let rows = rows_of(estimator, array, innermost);
    let innermost = rows.map_or(innermost, |it| it.1);
    let dimensions = || array.operands.iter().copied().chain(rows.map(|it| it.0));
    let is_grid = dimensions().nth(1).is_some();
    let (mut bytes, mut row) = (Amount::Constant(innermost.element_bytes()), None);
    for dimension in dimensions().rev() {
        bytes = bytes.times(estimator.amount(dimension));
        row = row.or(Some(Size::of(bytes, innermost).fixed as f32));
    }
    // A collection grows by its capacity times a factor.
    if innermost.is_reference_array() && !is_grid && matches!(bytes, Amount::Formula(_, 2..)) {
        return Size::default();
    }
    let piece = row.filter(|_| is_grid);
    Size {
        piece,
        ..Size::of(bytes, innermost)
    }
}

/// The length and the type of the rows that a loop gives a grid, as in Kotlin's `Array(n) { IntArray(n) }`.
/// Rows of a known size need no formula.
fn rows_of(estimator: Estimator, grid: Value, innermost: TypeKey) -> Option<(ValueId, TypeKey)> {
    let cx = estimator.cx();
    if !innermost.is_reference_array() || cx.body.control.loops.is_empty() {
        return None;
    }
    let edges = estimator.snapshot.edges_from(grid.id.into());
    let mut stored = edges.filter(|it| it.place == Place::Cell);
    stored.find_map(|edge| {
        let row = cx.body.get(estimator.snapshot.graph.value(edge.to)?)?;
        let (Operation::NewArray(class), &[length]) = (row.operation, row.operands) else {
            return None;
        };
        let is_open = matches!(
            estimator.amount(length),
            Amount::Unknown | Amount::Scaled(_)
        );
        (class.is_primitive_array() && is_open && cx.body.control.is_in_loop(row.at))
            .then_some((length, class))
    })
}

fn is_stored_into(estimator: Estimator, making: Call) -> bool {
    let graph = estimator.snapshot.graph;
    let is_it = |edge: &Edge| match making.operands.first() {
        Some(&made) if making.callee.is_constructor => edge.from == made.into(),
        _ => graph[edge.from].at == Some(making.at),
    };
    (graph.edges.iter()).any(|edge| edge.place.accumulates() && is_it(edge))
}

/// The result of a call that gathers a stream's elements. None if its collector keeps little.
fn gathered(estimator: Estimator, call: Call) -> Option<Size> {
    let (cx, result) = (estimator.cx(), call.callee.result);
    if collectors(cx, call).any(|it| it.summary.does(Behaviour::REDUCES)) {
        return None;
    }
    let (pipeline, threshold) = (Pipeline::of(cx, *call.operands.first()?), cx.threshold());
    // As in `toMap(File::getName, this::read)`.
    let last_stages = collectors(cx, call).chain([call]);
    let functions = last_stages.flat_map(|it| it.operands);
    let made = functions.filter_map(|&it| Some(cx.lambda(it)?.sizes().result));
    let elements = made.filter(Size::is_substantial).chain(pipeline.element);
    let element = elements.reduce(|one, other| one.join(other, threshold));
    let each = match element.map(|it| it.bind(|_| Amount::Unknown, threshold)) {
        _ if result.is_primitive_array() => {
            Size::of(Amount::Constant(result.element_bytes()), result)
        }
        Some(made) => with_overhead(made, REFERENCE_BYTES + SMALLEST_OBJECT_BYTES, threshold),
        None => with_overhead(Size::default(), REFERENCE_BYTES, threshold),
    };
    let count = pipeline.length(|it| estimator.amount(it));
    let mut all = each.repeated(count, !pipeline.is_filtered, threshold);
    all.piece.take_if(|_| result.is_primitive_array());
    Some(all)
}

/// A loop that fills a container is an allocation too.
fn filled_by_loop(estimator: Estimator, edge: &Edge) -> Option<Allocation> {
    let (graph, control) = (estimator.snapshot.graph, estimator.cx().body.control);
    let gathers = edge.place.accumulates() || graph[edge.from].is_chained;
    let at = (edge.at).filter(|&at| gathers && !edge.is_guess && control.is_in_loop(at))?;
    // A container that is emptied later is large until then, but not if its loop empties it.
    let in_same_loop = |emptied| control.loops_around(at).any(|it| it.contains(emptied));
    let is_emptied = edge.certainty != Certainty::Known
        && graph.removals_after(edge).any(|it| in_same_loop(it.at));
    (!is_emptied).then(|| Allocation {
        at,
        value: graph.value(edge.from).unwrap_or(ValueId::UNKNOWN),
        size: match edge.place.accumulates() {
            true => estimator.retained_by(edge).size,
            false => estimator.size(edge.from),
        },
        is_gradual: true,
    })
}

/// The cells that a loop's walk adds to a lazy list. A list that the loop follows to a null is
/// often a short chain of parents, so there it takes large cells, or ones that are read.
fn unfolded(estimator: Estimator, step: Call) -> Option<Allocation> {
    let (cx, cursor) = (estimator.cx(), *step.operands.first()?);
    let around = cx.body.control.loops_around(step.at).next()?;
    let ends_at_null = cx
        .body
        .get(around.trips)
        .is_some_and(|it| it.operands.contains(&cursor));
    let reads = step
        .summary
        .hazards
        .worst
        .is_some_and(|it| it.kind == HazardKind::BlockingInput);
    let trips = match estimator.trips(around).0 {
        Amount::Constant(trips) => Amount::Constant(trips),
        _ if ends_at_null && !reads => Amount::Unknown,
        _ => Amount::Input,
    };
    let cell = with_overhead(step.sizes().filling, SMALLEST_OBJECT_BYTES, cx.threshold());
    let size = cell.repeated(trips, false, cx.threshold());
    size.grows.then_some(Allocation {
        at: step.at,
        value: step.id,
        size,
        is_gradual: true,
    })
}
