//! All that the analyses of one method start from: its body, its callees and its callers.

use super::domains::{Argument, Arguments, Holders, Size, SizeEffects, Summary};
use super::summaries::Summaries;
use crate::classfile::InsnId;
use crate::fuel::Fuel;
use crate::ir::{Body, Operation, SymbolId, TypeKey, Value, ValueId};
use crate::program::{Behaviour, Callee, Program, TypeFlags};

/// For all questions about one method: about a tenth of a second.
pub const FUEL: usize = 30_000_000;
/// Kotlin checks for null between a generic call and the cast of its result.
const INSNS_TO_CAST: u16 = 4;

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub program: &'a Program,
    pub summaries: &'a Summaries,
    pub body: Body<'a>,
    /// None for a summary: the parameters are then symbols, which each caller fills in.
    pub arguments: Option<&'a Arguments>,
    pub fuel: &'a Fuel,
}

/// A value that depends on a summary: a call, a lambda, or the read of a field.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub id: ValueId,
    pub at: InsnId,
    pub operands: &'a [ValueId],
    pub callee: &'a Callee,
    pub summary: &'a Summary,
}

impl Call<'_> {
    pub fn sizes(&self) -> SizeEffects {
        self.summary.size_effects()
    }

    /// Whether its result has many elements, and is not just one large thing in a box.
    pub fn returns_rows(&self) -> bool {
        let size = self.sizes().result;
        size.piece.is_some()
            || size.grows && size.carrier == self.callee.result
            || self.summary.does(Behaviour::GATHERS)
    }

    /// For a lambda: what its result is to its body.
    pub fn result_holders(&self) -> Holders {
        match self.callee.is_constructor {
            true => Holders::operand(0),
            false => Holders::RESULT,
        }
    }
}

impl<'a> Context<'a> {
    #[inline]
    pub fn flags(&self, type_key: TypeKey) -> TypeFlags {
        self.program.types.flags(type_key)
    }

    /// Whether it is a string, a number or the like, which is taken to be little of what holds it.
    pub fn is_slight(&self, class: TypeKey) -> bool {
        !class.is_primitive_array() && self.flags(class).contains(TypeFlags::PLAIN)
    }

    /// The class that the result of a generic call is cast to at once.
    pub fn cast_of(&self, id: ValueId) -> Option<TypeKey> {
        let made = self.body.get(id)?.at;
        let next = (1..=2).filter_map(|step| self.body.get(ValueId(id.0.checked_add(step)?)));
        let mut near = next.filter(|it| it.at.0.wrapping_sub(made.0) <= INSNS_TO_CAST);
        near.find_map(|it| match it.operation {
            Operation::Cast(class) if it.operands == [id] => Some(class),
            _ => None,
        })
    }

    /// The type that the code gives a value. For a lambda, that of its result.
    pub fn type_of(&self, id: ValueId) -> Option<TypeKey> {
        match self.body.operation(id)? {
            Operation::Parameter(it) | Operation::New(it) | Operation::NewArray(it) => Some(it),
            Operation::GetElement => {
                let array = self.linked(self.body.get(id)?.operand(0))?.callee.result;
                array.is_reference_array().then(|| array.element())
            }
            _ => (self.cast_of(id)).or_else(|| Some(self.linked(id)?.callee.result)),
        }
    }

    pub fn is_summary(&self) -> bool {
        self.arguments.is_none()
    }

    pub fn threshold(&self) -> f64 {
        self.summaries.threshold
    }

    /// The size of a parameter that some caller hands over.
    pub fn handed_over(&self, parameter: usize) -> Option<Size> {
        match self.arguments?.of(parameter)? {
            Argument::Large(size) => Some(size),
            Argument::Number(_) => None,
        }
    }

    #[inline]
    pub fn link(&self, value: Value<'a>, symbol: SymbolId) -> Call<'a> {
        let callee = self.program.calls.callee(symbol);
        Call {
            id: value.id,
            at: value.at,
            operands: value.operands,
            callee,
            summary: &self.summaries[callee.node],
        }
    }

    /// The value with that number, if it depends on a summary.
    #[inline]
    pub fn linked(&self, id: ValueId) -> Option<Call<'a>> {
        let value = self.body.get(id)?;
        Some(self.link(value, value.operation.dependency()?))
    }

    /// Of either kind.
    #[inline]
    pub fn call(&self, id: ValueId) -> Option<Call<'a>> {
        is_call(self.body.operation(id)?).then(|| self.linked(id))?
    }

    /// Its operands are what it captures, and its callee is its body.
    #[inline]
    pub fn lambda(&self, id: ValueId) -> Option<Call<'a>> {
        matches!(self.body.operation(id)?, Operation::Lambda(_)).then(|| self.linked(id))?
    }

    pub fn calls(self) -> impl Iterator<Item = Call<'a>> {
        let calls = self.body.select(is_call);
        calls.filter_map(move |it| Some(self.link(it, it.operation.dependency()?)))
    }
}

fn is_call(operation: Operation) -> bool {
    matches!(operation, Operation::Call(..) | Operation::CallLambda(_))
}
