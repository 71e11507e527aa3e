//! Drives a lint.

mod listing;
mod results;

pub use results::{Lint, Located, Summary};
