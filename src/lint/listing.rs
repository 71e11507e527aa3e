//! A few instructions around a finding's marks, to show when there is no source.

use std::collections::BTreeSet;

use crate::classfile::{Code, InsnId, Pool};
use crate::finding::Mark;

/// Instructions shown on either side of a mark.
const CONTEXT: usize = 1;

/// One line of a listing.
#[derive(Clone, Debug)]
pub struct Row {
    /// None for the line that stands for instructions left out.
    pub pc: Option<u32>,
    pub text: String,
}

pub fn listing(code: &Code, pool: &Pool, marks: &[Mark]) -> Vec<Row> {
    let around = |mark: &Mark| {
        let index = code.at_or_after(mark.pc as usize).index();
        index.saturating_sub(CONTEXT)..code.insns.len().min(index + CONTEXT + 1)
    };
    let shown: BTreeSet<_> = marks.iter().flat_map(around).collect();
    let mut rows = Vec::new();
    for &index in &shown {
        if !rows.is_empty() && !shown.contains(&(index - 1)) {
            rows.push(Row {
                pc: None,
                text: "  ...".to_owned(),
            });
        }
        let id = InsnId::new(index);
        let pc = code[id].pc;
        rows.push(Row {
            pc: Some(pc.into()),
            text: format!("{pc:>5}: {}", code.disassemble(id, pool)),
        });
    }
    rows
}
