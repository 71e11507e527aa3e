//! A method reduced to the steps that make, move and use objects and sizes.
//!
//! A sketch has no local variables: each operand names the step that made it, or a merge of such
//! steps. So moving variables between slots does not change it. It is small enough to keep for
//! every method of the largest program, and is drawn in one walk over the code.

mod control;
mod execute;
mod loops;
mod names;
mod resolve;
mod runs;
mod term;
mod walk;

pub use control::{Jump, Loop};
pub use names::{Lambda, Names};
pub use walk::Sketcher;

use super::keys::TypeKey;
use super::symbols::SymbolId;
use crate::classfile::{InsnId, Slot};

/// One of the values that every method has, or the result of a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ValueId(pub u16);

impl ValueId {
    /// A primitive of which nothing is known.
    pub const NOTHING: Self = Self(0);
    pub const NULL: Self = Self(1);
    /// The holder of all static fields, and of whatever unknown code keeps.
    pub const WORLD: Self = Self(2);
    pub const ZERO: Self = Self(3);
    pub const ONE: Self = Self(4);
    /// A short string or another constant of the pool, which no one needs to keep alive.
    pub const LITERAL: Self = Self(5);
    /// How many values come before those of the steps. The parameters are the first steps.
    pub const FIXED: usize = 6;

    pub fn of_step(index: usize) -> Self {
        Self((index + Self::FIXED) as u16)
    }

    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// What a step does. The comments give its operands, and then the meaning of its detail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// None; its type.
    Parameter,
    /// None; its type.
    New,
    /// The dimensions that are given; the type of the innermost array that they make.
    NewArray,
    /// A long string constant. None; its length.
    Literal,
    /// A caught exception. None.
    Caught,
    /// The operands; the method.
    Call,
    /// A call on a lambda made here. What it captured and the arguments; its body. A constructor's
    /// first operand is the call itself.
    CallLambda,
    /// What it captures; its body.
    Lambda,
    /// The object or `WORLD`; the field.
    Get,
    /// The object or `WORLD`, and the value; the field.
    Put,
    /// The array.
    GetElement,
    /// The array and the value; 1 if the index looks like a counter.
    PutElement,
    /// The value; its type.
    Cast,
    /// The value, which is read in some way that no other step describes.
    Use,
    /// The value; 1 if it is a reference.
    Return,
    /// The value.
    Throw,
    /// The values of which it is one. None of them is a merge.
    Merge,
    /// None; the number, saturated to an `i32`.
    Number,
    /// The array.
    Length,
    /// Two numbers.
    Arithmetic(Arithmetic),
    /// The trips of a counted loop. The counter's first value, its bound and its stride.
    Count,
    /// The trips of any other loop. What its exit compares, or nothing if it has no exit.
    While,
}

impl Action {
    /// False for a step that only describes a value, and so has no place in the code.
    pub fn is_executed(self) -> bool {
        !matches!(
            self,
            Self::Merge
                | Self::Number
                | Self::Length
                | Self::Arithmetic(_)
                | Self::Count
                | Self::While
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    ShiftLeft,
    ShiftRight,
    Compare,
}

#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub action: Action,
    /// The words that stay on the operand stack during a call.
    pub beneath: u8,
    pub at: InsnId,
    first_operand: u16,
    operand_count: u16,
    pub detail: u32,
}

impl Step {
    pub fn symbol(&self) -> SymbolId {
        SymbolId(self.detail)
    }

    pub fn type_key(&self) -> TypeKey {
        TypeKey(self.detail)
    }

    /// The member that the step calls, reads or will call.
    pub fn dependency(&self) -> Option<SymbolId> {
        let depends = matches!(
            self.action,
            Action::Call | Action::CallLambda | Action::Lambda | Action::Get
        );
        depends.then(|| self.symbol())
    }
}

/// The sketches of some methods, end to end.
#[derive(Clone, Debug, Default)]
pub struct Sketchbook {
    steps: Vec<Step>,
    operands: Vec<ValueId>,
    jumps: Vec<Jump>,
    loops: Vec<Loop>,
}

/// A position in a [`Sketchbook`], between two methods.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bookmark {
    steps: u32,
    operands: u32,
    jumps: u32,
    loops: u32,
}

impl Sketchbook {
    pub fn end(&self) -> Bookmark {
        Bookmark {
            steps: self.steps.len() as u32,
            operands: self.operands.len() as u32,
            jumps: self.jumps.len() as u32,
            loops: self.loops.len() as u32,
        }
    }

    pub fn truncate(&mut self, end: Bookmark) {
        self.steps.truncate(end.steps as usize);
        self.operands.truncate(end.operands as usize);
        self.jumps.truncate(end.jumps as usize);
        self.loops.truncate(end.loops as usize);
    }

    /// Replaces the number of every symbol.
    pub fn rename(&mut self, name: impl Fn(usize) -> SymbolId) {
        for step in &mut self.steps {
            if step.action == Action::Put || step.dependency().is_some() {
                step.detail = name(step.detail as usize).0;
            }
        }
    }

    #[inline]
    pub fn between(&self, start: Bookmark, end: Bookmark) -> Sketch<'_> {
        Sketch {
            steps: &self.steps[start.steps as usize..end.steps as usize],
            operands: &self.operands[start.operands as usize..end.operands as usize],
            jumps: &self.jumps[start.jumps as usize..end.jumps as usize],
            loops: &self.loops[start.loops as usize..end.loops as usize],
        }
    }
}

/// One method. A step comes after its operands, except for merges and numbers.
#[derive(Clone, Copy, Debug)]
pub struct Sketch<'a> {
    pub steps: &'a [Step],
    operands: &'a [ValueId],
    /// The handlers, and then the rest in the order of the code.
    jumps: &'a [Jump],
    /// Inner loops come before the loops around them.
    pub loops: &'a [Loop],
}

impl<'a> Sketch<'a> {
    /// None for the values that every method has.
    pub fn step(&self, value: ValueId) -> Option<&'a Step> {
        self.steps.get(value.index().wrapping_sub(ValueId::FIXED))
    }

    /// The call whose result the value is.
    pub fn call(&self, value: ValueId) -> Option<&'a Step> {
        self.step(value).filter(|step| step.action == Action::Call)
    }

    pub fn operands(&self, step: &Step) -> &'a [ValueId] {
        &self.operands[step.first_operand.into()..][..step.operand_count.into()]
    }

    pub fn iter(&self) -> impl Iterator<Item = (ValueId, &'a Step)> + use<'a> {
        let steps = self.steps.iter().enumerate();
        steps.map(|(index, step)| (ValueId::of_step(index), step))
    }

    /// `this` and the parameters, each with its position among a call's operands.
    pub fn parameters(&self) -> impl Iterator<Item = (usize, ValueId)> + use<'a> {
        let parameters = self
            .iter()
            .take_while(|(_, step)| step.action == Action::Parameter);
        parameters.map(|(value, _)| value).enumerate()
    }

    /// Whether it puts anything into a field that is not a parameter or a constant.
    pub fn fills_a_field(&self) -> bool {
        let puts = self.steps.iter().filter(|step| step.action == Action::Put);
        puts.filter_map(|put| self.step(self.operands(put)[1]))
            .any(|stored| stored.action != Action::Parameter)
    }

    /// The position among a call's operands of a value that is a parameter.
    pub fn parameter_index(&self, value: ValueId) -> Option<usize> {
        (self.step(value)?.action == Action::Parameter).then(|| value.index() - ValueId::FIXED)
    }
}

/// What the second pass needs beside a sketch, to tie its values to slots. The lists are sorted.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    pub parameters: Vec<Slot>,
    /// What each `astore` stores.
    pub stored: Vec<(InsnId, ValueId)>,
    /// What waits on the operand stack during each call and allocation.
    pub beneath: Vec<(InsnId, ValueId)>,
}
