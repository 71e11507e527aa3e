//! Asks cafebabe, a parser that shares nothing with ours, whether a rewritten class is well formed.

use std::cell::Cell;
use std::panic;
use std::sync::Once;
use std::thread;

use crate::classfile::ClassFile;

/// cafebabe recurses once for each level of a nested annotation, and for each link in a chain of
/// constants. These are generous sizes for those stack frames.
const STACK_PER_LEVEL: usize = 2048;
const STACK_PER_CONSTANT: usize = 256;
/// What any thread can be trusted to have left.
const STACK_AT_HAND: usize = 768 << 10;

thread_local! {
    static IS_ASKING: Cell<bool> = const { Cell::new(false) };
}

/// cafebabe's objection to `rewritten`, unless it objects to the original too.
pub fn objection(original: &ClassFile, rewritten: &[u8]) -> Option<String> {
    // Each level of nesting starts with one of these bytes.
    let levels = memchr::memchr2_iter(b'[', b'@', original.after_pool()).count();
    let stack = levels * STACK_PER_LEVEL + original.pool.count() * STACK_PER_CONSTANT;
    let original = original.bytes;
    let ask = || parse(rewritten).err().filter(|_| parse(original).is_ok());
    if stack <= STACK_AT_HAND {
        return ask();
    }
    thread::scope(|scope| {
        let builder = thread::Builder::new().stack_size(STACK_AT_HAND + stack);
        match builder.spawn_scoped(scope, ask) {
            Ok(asking) => asking
                .join()
                .unwrap_or_else(|cause| panic::resume_unwind(cause)),
            Err(error) => Some(format!("no thread to ask it on: {error}")),
        }
    })
}

fn parse(class: &[u8]) -> Result<(), String> {
    // cafebabe panics on some classes that the JVM accepts. That is an answer, not a crash to print.
    static QUIET: Once = Once::new();
    QUIET.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IS_ASKING.get() {
                report(info);
            }
        }));
    });
    IS_ASKING.set(true);
    let answer = panic::catch_unwind(|| {
        cafebabe::parse_class(class)
            .map(drop)
            .map_err(|error| error.to_string())
    });
    IS_ASKING.set(false);
    answer.unwrap_or_else(|_| Err("it panicked".into()))
}
