//! Aligned columns of plain text.

use std::io::{self, Write};

use crate::text::printable;

/// Writes rows under their headings. A heading that starts with `>` aligns its column right, and
/// a column with nothing in it is left out.
///
/// The rows are made twice rather than kept, as there may be millions.
pub fn write<const N: usize>(
    out: &mut dyn Write,
    headings: [&str; N],
    rows: impl Iterator<Item = [String; N]> + Clone,
) -> io::Result<()> {
    let titles = headings.map(|heading| heading.trim_start_matches('>').to_owned());
    let rows = std::iter::once(titles).chain(rows);
    let mut widths = [0; N];
    for row in rows.clone() {
        for (width, cell) in widths.iter_mut().zip(&row) {
            *width = printable(cell).chars().count().max(*width);
        }
    }
    let mut line = String::new();
    for row in rows {
        line.clear();
        for (column, cell) in row.iter().enumerate().filter(|&(at, _)| widths[at] > 0) {
            let cell = printable(cell);
            let padding = std::iter::repeat_n(' ', widths[column] - cell.chars().count());
            line += "  ";
            if headings[column].starts_with('>') {
                line.extend(padding);
                line += &cell;
            } else {
                line += &cell;
                line.extend(padding.take_while(|_| column + 1 < N));
            }
        }
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(())
}
