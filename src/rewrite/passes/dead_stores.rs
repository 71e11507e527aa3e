//! Drops the stores that nothing reads.
//!
//! Such a store may be what released the slot's previous value. That is not decided here: once the
//! slots are known, [`clears`](crate::rewrite::clears) puts a release back wherever one is needed.

use crate::rewrite::plan::{Home, Plan};
use crate::rewrite::subject::Subject;

pub fn run(subject: &Subject, plan: &mut Plan) {
    for (id, variable) in subject.flow.variables.iter() {
        if variable.live.is_empty() && plan.is_movable(id) {
            plan.rehome(id, Home::Nowhere);
        }
    }
}
