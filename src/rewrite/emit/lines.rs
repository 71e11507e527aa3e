//! Gives each new instruction the line of the one that it came from.

use super::Positions;
use crate::classfile::{Contents, InsnId, Line, Lines, Table};

pub(super) fn relocate(tables: &[Table], positions: &Positions) -> Vec<Line> {
    let mut entries = Vec::new();
    for table in tables {
        if let Contents::Lines(lines) = &table.contents {
            entries.extend_from_slice(lines);
        }
    }
    let original = Lines::new(entries);
    let (mut ahead, mut line_of) = (original.entries(), original.in_order());
    let mut lines = Vec::with_capacity(ahead.len());
    // An instruction with several entries can be on another line than the one after it.
    let mut unsettled = None;
    for (index, &origin) in positions.origins.iter().enumerate() {
        let reached = ahead.iter().take_while(|line| line.start <= origin).count();
        ahead = &ahead[reached..];
        if reached > 0 || unsettled.is_some_and(|entry| entry != origin) {
            let number = line_of(origin);
            if reached > 0 || number != lines.last().map(|line: &Line| line.number) {
                lines.extend(number.map(|number| Line {
                    start: InsnId::new(index),
                    number,
                }));
            }
            unsettled = (reached > 1).then_some(origin);
        }
    }
    lines
}
