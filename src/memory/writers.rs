//! The methods that store into each field.

use rayon::prelude::*;

use crate::ir::{Body, Operation, Value};
use crate::program::{NodeId, Program};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Write {
    field: NodeId,
    pub method: NodeId,
    /// False if the field's readers can learn nothing from what is stored.
    pub is_telling: bool,
}

/// Of references, it has only the telling writes. Sorted.
pub struct Writers(Vec<Write>);

impl Writers {
    pub fn new(program: &Program) -> Self {
        let write = |method, body: Body, put: Value| {
            let field = program.calls.callee(put.operation.member()?);
            let is_telling = body.operation(put.operand(1)).is_some_and(|it| match it {
                Operation::Parameter(class) => !program.types.flags(class).is_empty(),
                _ => true,
            });
            (is_telling || !field.result.is_reference()).then_some(Write {
                field: field.node,
                method,
                is_telling,
            })
        };
        let writes = program
            .members
            .par_bodies()
            .flat_map_iter(|(method, body)| {
                let puts = body.select(|it| matches!(it, Operation::Put(_)));
                puts.filter_map(move |put| write(method, body, put))
            });
        let mut writes: Vec<_> = writes.collect();
        writes.par_sort_unstable();
        Self(writes)
    }

    pub fn of(&self, field: NodeId) -> &[Write] {
        let later = &self.0[self.0.partition_point(|it| it.field < field)..];
        &later[..later.partition_point(|it| it.field == field)]
    }
}
