//! When a map's keys are little of it, so that to keep them does not keep the map's bulk.
//!
//! That takes evidence: the keys are names or numbers, and the values are more than numbers. The
//! keys of a map that counts lines are nearly all of it.

use super::context::{Call, Context};
use crate::ir::{Operands, Operation, TypeKey, ValueId};
use crate::program::{Behaviour, TypeFlags};

/// Whether it is a view of the keys of a map that the method fills, each time with a slight key.
pub fn shows_only_keys(cx: &Context, view: &Call) -> bool {
    if !view.summary.does(Behaviour::KEYS | Behaviour::VIEWS)
        || !cx.fuel.burn(cx.body.value_count())
    {
        return false;
    }
    let is_sized = |key: ValueId| {
        cx.call(key).is_some_and(|maker| {
            maker.sizes().result.is_substantial() || maker.summary.does(Behaviour::PRESIZED)
        })
    };
    let has_slight_key = |put: Call| match *put.operands {
        [_, key, value, ..] if let Some(entry) = cx.type_of(key).zip(cx.type_of(value)) => {
            is_slight_key(cx, entry) && !is_sized(key)
        }
        _ => false,
    };
    let fills_it = |it: &Call| {
        it.summary.does(Behaviour::ASSOCIATES) && it.operands.first() == view.operands.first()
    };
    let mut puts = cx.calls().filter(fills_it).peekable();
    puts.peek().is_some() && puts.all(has_slight_key)
}

/// The operands of a lambda's body that are little of the map that `call` runs it on.
pub fn slight_arguments(cx: &Context, call: Call, lambda: Call) -> Operands {
    let (program, body, captures) = (cx.program, lambda.callee.node, lambda.operands.len());
    if !call.summary.does(Behaviour::KEYS)
        || program.calls.stub(body).is_some()
        || captures + 2 > Operands::DISTINCT
    {
        return Operands::NONE;
    }
    let mut arguments = program.members.body(body).operations().skip(captures);
    let (Some(Operation::Parameter(key)), Some(Operation::Parameter(value))) =
        (arguments.next(), arguments.next())
    else {
        return Operands::NONE;
    };
    Operands::only(captures).when(is_slight_key(cx, (key, value)))
        | Operands::only(captures + 1).when(is_tiny(cx, value))
}

/// Inlined generic code moves a key without ever naming its type, so there only the call tells.
pub fn is_read_as_key(cx: &Context, value: ValueId) -> bool {
    (cx.call(value)).is_some_and(|it| it.summary.does(Behaviour::KEYS))
}

/// An enum, a flag, a byte, or a character, of which a text has a few dozen.
pub fn has_few_values(cx: &Context, class: TypeKey) -> bool {
    const SMALL_BOXES: [TypeKey; 3] = [
        TypeKey::named("java/lang/Boolean"),
        TypeKey::named("java/lang/Byte"),
        TypeKey::named("java/lang/Character"),
    ];
    let kinds = TypeFlags::TRIVIAL | TypeFlags::PLAIN | TypeFlags::FLAT;
    let is_enum = cx.flags(class) & kinds == TypeFlags::TRIVIAL;
    is_enum || SMALL_BOXES.contains(&class)
}

fn is_slight_key(cx: &Context, (key, value): (TypeKey, TypeKey)) -> bool {
    is_tiny(cx, key) || cx.is_slight(key) && !is_tiny(cx, value) && !value.is_object()
}

fn is_tiny(cx: &Context, class: TypeKey) -> bool {
    cx.flags(class).contains(TypeFlags::TRIVIAL)
}
