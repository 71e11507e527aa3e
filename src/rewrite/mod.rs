mod account;
mod check;

pub use account::{Account, ClassAccount, FrameSize, MethodAccount, Outcome, Totals};
