//! How sure a pin is to matter.
//!
//! The code does not say how large an input is, and in libraries most inputs are small. So unless
//! its size is proved, a pin fails a build only if the method is sure to wait or to loop for long,
//! or needs as much memory again. Any other work will do only for what is seldom small.

use super::Pin;
use crate::classfile::{ClassFile, Member, Op};
use crate::flow::Flow;
use crate::ir::TypeKey;
use crate::memory::{HazardKind, HazardSite, Locals, Retained};
use crate::program::{Behaviour, TypeFlags};
use crate::rules::subject::Subject;

/// Most nested loops are soon over, and most matrices small. Across those, a buffer, a text or a
/// size that has only its shape to speak for it is not even a note.
pub fn is_worth_telling(locals: &Locals, retained: Retained, site: &HazardSite) -> bool {
    !site.hazard.kind.is_presumed()
        || is_seldom_small(locals, retained)
        || is_table(locals, retained)
}

/// Whether the pin can fail a build. Otherwise it is a note.
pub fn is_sure(locals: &Locals, retained: Retained, site: &HazardSite) -> bool {
    let (doubt, is_binary) = (site.hazard.doubt, || is_binary_input(locals, retained));
    let is_proved = retained.size.is_proved(locals.threshold());
    match site.hazard.kind {
        _ if is_proved => true,
        HazardKind::Allocation => {
            needs_as_much(locals, retained, site) || doubt <= 1 && is_binary()
        }
        _ if is_seldom_small(locals, retained) => true,
        HazardKind::Requests | HazardKind::LongLoop => doubt <= 1,
        kind if kind.is_faint() => false,
        _ => doubt == 0 || doubt == 1 && is_binary(),
    }
}

/// What a program's `main` has read, and the tree, rows or image that a library makes of an input.
fn is_seldom_small(locals: &Locals, Retained { size, .. }: Retained) -> bool {
    let cx = &locals.memory.graph.cx;
    let is_raw = (cx.flags(size.carrier)).intersects(TypeFlags::PLAIN | TypeFlags::IN_MEMORY)
        || size.carrier == TypeKey::REFERENCE
        || size.carrier.is_reference_array();
    let is_parsed = size.grows && size.piece.is_none() && !is_raw;
    (is_parsed || locals.flow.is_main) && !size.is_by_shape
}

/// The rows of an input, which the program's own loop gathers in a collection.
fn is_table(locals: &Locals, Retained { size, source, .. }: Retained) -> bool {
    let graph = &locals.memory.graph;
    let flags = graph.cx.flags(graph[source].type_key);
    let is_input = size.grows && !size.is_by_shape;
    is_input && size.piece.is_some() && !flags.intersects(TypeFlags::PLAIN | TypeFlags::IN_MEMORY)
}

/// A list that a loop fills, or an array as long as that list, is no such allocation.
fn needs_as_much(locals: &Locals, retained: Retained, site: &HazardSite) -> bool {
    let (cx, call) = (&locals.memory.graph.cx, locals.memory.call_at(site));
    let repeats_the_maker = retained.at == Some(site.at)
        || call.is_some_and(|call| {
            let mut makers = cx.calls().filter(|it| Some(it.at) == retained.at);
            !site.is_gradual && makers.any(|it| it.callee.node == call.callee.node)
        });
    // The text that a method puts together is nearly always a message or a page.
    let makes_text = call.is_some_and(|it| it.callee.result.is_string());
    let is_a_librarys = call.is_none_or(|it| !cx.program.calls.has_code(it.callee.node));
    let is_large = site.size.is_by_shape && !site.is_gradual && is_a_librarys
        || call.is_some_and(|it| it.summary.does(Behaviour::READS_ALL));
    // Without a size here, it is a callee's allocation of a proved size.
    let is_proved = site.size.is_proved(locals.threshold()) || site.size.is_nothing();
    repeats_the_maker && !makes_text || is_large || is_proved && site.hazard.doubt == 0
}

/// What programs gather in a `ByteArrayOutputStream` is more often an image or an archive than a
/// few lines, and the buffer is up to twice as large.
fn is_binary_input(locals: &Locals, retained: Retained) -> bool {
    let graph = &locals.memory.graph;
    let buffer = const { TypeKey::named("java/io/ByteArrayOutputStream") };
    let mut holders = (graph.edges.iter()).filter(|it| it.to == retained.source);
    graph[retained.source].type_key == buffer || holders.any(|it| graph[it.from].type_key == buffer)
}

/// Whether the caller that passes it has a variable for it, so that this cure alone frees nothing.
/// That variable is the caller's own finding.
pub fn is_in_a_callers_variable(subject: &Subject, pin: &Pin) -> bool {
    let (method, intake) = (subject.method, subject.context.intake);
    let passes_a_variable = |class: &ClassFile, _: &Member, flow: &Flow| {
        let is_this_method = |index| {
            let callee = class.pool.member(index);
            callee.is_ok_and(|it| (it.name, it.descriptor) == (method.name, method.descriptor))
        };
        flow.code.iter().any(|(at, insn)| {
            let depth = insn.pops.checked_sub(pin.roots[0].slot.0 + 1);
            matches!(insn.op, Op::Invoke(_, callee) if is_this_method(callee))
                && depth.is_some_and(|it| flow.variable_on_stack(at, it).is_some())
        })
    };
    let caller = pin.evidence.caller.filter(|_| pin.evidence.at.is_none());
    let passes = |it| (intake.program).with_code(&intake.inputs, it, passes_a_variable);
    caller.and_then(passes) == Some(true)
}
