//! Which values are large, what holds them, and what must not be collected early.

mod lifetimes;

pub use lifetimes::Hold;
