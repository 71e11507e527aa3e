//! Calls that take the first few elements of a list or a stream.
//!
//! A copy of those gets no edge to its source, since ten rows are little of an input. But they may
//! be all that a list of a proved size has, so each cut is listed beside the graph.

use super::graph::{Cut, PointsTo};
use crate::memory::context::Call;
use crate::memory::pipeline::{FEW_ELEMENTS, Pipeline, first_few};

#[inline]
pub fn note_cuts(graph: &mut PointsTo, call: Call) {
    let at = call.at;
    if let Some(most) = first_few(&graph.cx, &call)
        && let Some(&whole) = call.operands.first().filter(|&&it| graph.is_reference(it))
    {
        let sources = Pipeline::kept_by(&graph.cx, whole, None).into_iter();
        (graph.cuts).extend(sources.map(|source| Cut { source, at, most }));
    }
    // A summary does not say how many.
    let (cut, most) = (call.summary.links.cuts.indexes(), FEW_ELEMENTS);
    let sources = cut.filter_map(|it| call.operands.get(it));
    (graph.cuts).extend(sources.map(|&source| Cut { source, at, most }));
}
