//! Why bytes cannot be read as a class, or an edited method cannot be written as bytes.

use thiserror::Error;

#[derive(Clone, Copy, Debug, Error, PartialEq, Eq)]
pub enum Malformed {
    #[error("not a class file: it does not start with CAFEBABE")]
    NotAClass,
    #[error("the class file is truncated, or a length in it is wrong")]
    Truncated,
    #[error("unknown constant pool tag {0}")]
    UnknownConstant(u8),
    #[error("constant #{0} is missing or of the wrong kind")]
    BadConstant(u16),
    #[error("a descriptor is invalid")]
    BadDescriptor,
    #[error("unknown opcode {opcode} at offset {pc}")]
    UnknownOpcode { opcode: u8, pc: u16 },
    #[error("offset {0} is referred to, but no instruction starts there")]
    BadOffset(i64),
    #[error("invalid {0}")]
    Invalid(&'static str),
    #[error("past the limit on {0}")]
    PastLimit(&'static str),
}

#[derive(Clone, Copy, Debug, Error, PartialEq, Eq)]
pub enum Unencodable {
    #[error("the code would exceed 65,535 bytes")]
    CodeTooLong,
    #[error("a conditional jump would exceed 32,767 bytes")]
    BranchTooFar,
    #[error("a table would exceed 65,535 entries")]
    TableTooLong,
    #[error("the constant pool is full")]
    PoolFull,
}
