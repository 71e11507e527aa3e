//! The ranking and the method view, as JSON. Both are objects with a `methods` array.

use std::io::{self, Write};

use serde::Serialize;

use crate::inspect::{MethodView, Ranking};
use crate::report::json::write_value;

#[derive(Serialize)]
struct Report<'a> {
    methods: &'a [MethodView],
}

pub fn ranking(out: &mut dyn Write, ranking: &Ranking) -> io::Result<()> {
    write_value(out, ranking)
}

pub fn methods(out: &mut dyn Write, methods: &[MethodView]) -> io::Result<()> {
    write_value(out, &Report { methods })
}
