//! Lines of source or bytecode, made printable and indexed for miette.
//!
//! miette's own text source rescans from the top for each label, and miscounts lines so that it
//! prints everything between two distant labels.

use std::ops::Range;

use miette::{MietteError, MietteSpanContents, SourceCode, SourceSpan, SpanContents};

use super::code_line;
use crate::text::printable;

#[derive(Debug)]
pub struct Page {
    name: String,
    text: String,
    /// Where each line starts, and then where the text ends.
    starts: Vec<usize>,
}

impl Page {
    pub fn new<'a>(name: &str, lines: impl Iterator<Item = &'a str>) -> Self {
        let mut text = String::new();
        let mut starts = vec![0];
        for line in lines {
            text.push_str(&printable(&code_line(line)));
            text.push('\n');
            starts.push(text.len());
        }
        let name = printable(name).into_owned();
        Self { name, text, starts }
    }

    /// A line without its indentation, counted from 0. None if it is blank or missing.
    pub fn span(&self, line: usize) -> Option<Range<usize>> {
        let end = self.starts.get(line + 1)? - 1;
        let code = self.text[self.starts[line]..end].trim_start();
        (!code.is_empty()).then(|| end - code.len()..end)
    }

    fn line_at(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset) - 1
    }
}

impl SourceCode for Page {
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        before: usize,
        after: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let first = self.line_at(span.offset()).saturating_sub(before);
        let last = self.line_at(span.offset() + span.len()) + after;
        let end = (last + 1).min(self.starts.len() - 1);
        let start = if before == 0 {
            span.offset()
        } else {
            self.starts[first]
        };
        let bytes = start..self.starts[end];
        Ok(Box::new(MietteSpanContents::new_named(
            self.name.clone(),
            &self.text.as_bytes()[bytes.clone()],
            bytes.into(),
            first,
            start - self.starts[first],
            // Labels whose contexts nearly touch share one frame.
            end - first + 2,
        )))
    }
}
