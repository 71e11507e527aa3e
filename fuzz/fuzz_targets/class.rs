//! Fuzzes class files. src/fuzz.rs says what is checked.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| slotwise::fuzz::class(bytes));
