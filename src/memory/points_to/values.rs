//! The transfer function: what each value adds to the graph.

use super::operands::{escape, make, suspect};
use super::parts::take_part;
use super::{Coverage, Edge, Effect, Link, ObjectId, Place, PointsTo, Route, SizeSource};
use super::{calls, lambdas, stores};
use crate::ir::{Operation, SymbolId, TypeKey, Value, ValueId};
use crate::memory::context::{Call, Context};
use crate::memory::domains::Traits;
use crate::program::TypeFlags;

pub fn analyse(cx: Context) -> PointsTo {
    let mut graph = PointsTo::new(cx);
    // Phis come last in a body, but the other values have to see through them.
    for phi in cx.body.select(|it| matches!(it, Operation::Phi)) {
        merge(&mut graph, phi);
    }
    for value in cx.body.values() {
        transfer(&mut graph, value);
    }
    calls::append(&mut graph);
    stores::apply(&mut graph);
    graph.sized.sort_by_key(|&(_, by, _)| by);
    graph
}

#[inline]
fn transfer<'a>(graph: &mut PointsTo<'a>, value: Value<'a>) {
    let (id, at, first) = (value.id, value.at, value.operand(0));
    match value.operation {
        Operation::Parameter(type_key) if type_key.is_reference() => receive(graph, id, type_key),
        Operation::New(type_key) => make(graph, id, at, type_key, graph.cx.flags(type_key)),
        Operation::NewArray(type_key) => new_array(graph, value, type_key),
        Operation::Text(_) => make(graph, id, at, TypeKey::REFERENCE, TypeFlags::PLAIN),
        Operation::Caught => graph[id].type_key = TypeKey::REFERENCE,
        Operation::Call(method, _) | Operation::CallLambda(method) => {
            let call = graph.cx.link(value, method);
            calls::apply(graph, call);
            lambdas::pass(graph, call);
        }
        Operation::Lambda(body) => lambdas::capture(graph, graph.cx.link(value, body)),
        Operation::Get(field) => get(graph, graph.cx.link(value, field)),
        Operation::Put(field) => put(graph, value, field),
        Operation::GetElement => {
            let array = Some(graph[first].type_key).filter(|it| it.is_reference_array());
            let element = array.map_or(TypeKey::REFERENCE, TypeKey::element);
            let flags = graph.cx.flags(element);
            make(graph, id, at, element, flags);
            take_part(graph, Edge::new(id, Link::ElementOf, first));
            suspect(graph, id, flags);
        }
        Operation::PutElement { index_is_counter } => {
            let effect = match value.operand(1).into() {
                ObjectId::NULL => Effect::Remove(Place::Unknown, Coverage::One),
                stored if index_is_counter => Effect::Store(stored, Place::Cell),
                stored => Effect::Store(stored, Place::Unknown),
            };
            graph.change(first, at, Route::Direct, effect);
        }
        Operation::Cast(type_key) => cast(graph, first, type_key),
        Operation::ReturnReference => graph.returned.push(first),
        Operation::Throw => escape(graph, first, at, false),
        _ => {}
    }
}

fn merge(graph: &mut PointsTo, phi: Value) {
    let declared = |input: Value| match (input.operation, input.operation.dependency()) {
        (Operation::Parameter(type_key) | Operation::New(type_key), _) => type_key,
        (Operation::NewArray(type_key), _) if input.operands.len() == 1 => type_key,
        (Operation::Lambda(_), _) => TypeKey::REFERENCE,
        (_, Some(member)) => graph.cx.program.calls.callee(member).result,
        (other, None) if other.is_executed() => TypeKey::REFERENCE,
        _ => TypeKey::PRIMITIVE,
    };
    let types = (phi.operands.iter().filter_map(|&it| graph.cx.body.get(it))).map(declared);
    let common = types.reduce(|all, next| if all == next { all } else { TypeKey::REFERENCE });
    if let Some(common) = common.filter(|it| it.is_reference()) {
        graph[phi.id].type_key = common;
        graph[phi.id].is_plain = graph.cx.flags(common).contains(TypeFlags::PLAIN);
        for &input in phi.operands {
            graph.connect(Edge::new(phi.id, Link::Is, input));
        }
    }
}

fn receive(graph: &mut PointsTo, parameter: ValueId, type_key: TypeKey) {
    let flags = graph.cx.flags(type_key);
    let is_plain = flags.contains(TypeFlags::PLAIN);
    (graph[parameter].type_key, graph[parameter].is_plain) = (type_key, is_plain);
    let index = parameter.index() - ValueId::FIXED;
    if graph.cx.handed_over(index).is_some() {
        graph[parameter].traits = Traits::of_type(flags);
        let sized = if is_plain {
            parameter.into()
        } else {
            graph.hold_new(parameter, None, Place::Unknown)
        };
        graph.note_size(sized, parameter, SizeSource::Argument);
    } else if !graph.cx.is_summary() {
        // A summary leaves out what the caller knows better.
        graph[parameter].traits = Traits::of_foreign(flags) | Traits::FOREIGN;
    }
}

fn new_array(graph: &mut PointsTo, array: Value, innermost: TypeKey) {
    let is_constant = |&length: &ValueId| {
        let operation = graph.cx.body.operation(length);
        length != ValueId::UNKNOWN && matches!(operation, None | Some(Operation::Number(_)))
    };
    let unsized_if_varying = Traits::UNSIZED.when(!array.operands.iter().all(is_constant));
    graph[array.id].traits |= unsized_if_varying;
    if array.operands.len() > 1 {
        let outer = TypeKey::REFERENCE.array();
        make(graph, array.id, array.at, outer, TypeFlags::empty());
        let rows = graph.put_new(array.id, array.at, Route::Direct, Place::Unknown);
        graph.note_size(rows, array.id, SizeSource::Array);
    } else {
        let flags = graph.cx.flags(innermost);
        make(graph, array.id, array.at, innermost, flags);
        graph.note_size(array.id, array.id, SizeSource::Array);
    }
}

fn get(graph: &mut PointsTo, get: Call) {
    let (id, at, operands, field, summary) =
        (get.id, get.at, get.operands, get.callee, get.summary);
    if !field.result.is_reference() {
        return;
    }
    make(graph, id, at, field.result, field.result_flags);
    let part = &mut graph[id];
    part.traits |= summary.traits.result - Traits::FOREIGN - Traits::SHARED;
    // It may be a container of weak collections.
    part.contents |= part.traits & Traits::WEAK_COLLECTION;
    if operands[0] == ValueId::GLOBAL {
        part.traits |= Traits::FOREIGN;
        graph.connect(Edge::new(ValueId::GLOBAL, Link::Has, id));
    } else {
        take_part(graph, Edge::new(id, Link::PartOf, operands[0]));
    }
    suspect(graph, id, field.result_flags);
}

fn put(graph: &mut PointsTo, put: Value, symbol: SymbolId) {
    let (cx, place, at) = (graph.cx, Place::Field(symbol), put.at);
    let (target, stored) = (put.operand(0), put.operand(1));
    let field = cx.program.calls.callee(symbol);
    if !field.result.is_reference() {
        return;
    }
    // Setting a name or a flag is not taken to let go of what a callee put into the object.
    let source = cx.body.operation(stored);
    let is_new = matches!(source, Some(Operation::New(_) | Operation::NewArray(_)));
    let coverage = match field.result_flags.contains(TypeFlags::PLAIN) {
        _ if field.result.is_primitive_array() => Coverage::BulkyField,
        false if stored == ValueId::NULL => Coverage::BulkyField,
        false if cx.is_summary() && is_new => Coverage::Renewed,
        _ => Coverage::Field,
    };
    if coverage != Coverage::Field || !cx.is_summary() {
        graph.change(target, at, Route::Direct, Effect::Remove(place, coverage));
    }
    if stored != ValueId::NULL {
        let effect = Effect::Store(stored.into(), place);
        graph.change(target, at, Route::Direct, effect);
    }
}

fn cast(graph: &mut PointsTo, value: ValueId, type_key: TypeKey) {
    let is_symbol = graph.cx.is_summary() && graph.cx.body.parameter_index(value).is_some();
    if is_symbol || graph[value].is_plain || !graph.is_reference(value) {
        return;
    }
    let flags = graph.cx.flags(type_key);
    let object = &mut graph[value];
    (object.type_key, object.is_plain) = (type_key, flags.contains(TypeFlags::PLAIN));
    object.traits |= Traits::of_type(flags);
    suspect(graph, value, flags);
}
