//! Writes small heap dumps, for the cases that no JVM at hand would write.

/// A dump whose one thread stands at `line` of `class.method`, holding a `byte[length]`.
pub fn one_frame(class: &str, method: &str, descriptor: &str, line: u32, length: u32) -> Vec<u8> {
    // Four-byte identifiers, as a 32-bit JVM has.
    let words = |words: &[u32]| -> Vec<u8> { words.iter().flat_map(|w| w.to_be_bytes()).collect() };
    let (class_id, thread, array, frame) = (0x100, 0x200, 0x300, 1);
    let mut dump = [&b"JAVA PROFILE 1.0.2\0"[..], &words(&[4, 0, 0])].concat();
    let mut record = |tag: u8, body: &[u8]| {
        dump.push(tag);
        dump.extend(words(&[0, body.len() as u32]));
        dump.extend(body);
    };
    for (id, symbol) in (1..).zip([class, method, descriptor, "field"]) {
        record(0x01, &[&words(&[id]), symbol.as_bytes()].concat());
    }
    record(0x02, &words(&[1, class_id, 0, 1]));
    record(0x04, &words(&[frame, 2, 3, 0, 1, line]));
    record(0x05, &words(&[2, 1, 1, frame]));

    let one_reference_field = vec![0, 0, 0, 0, 0, 1, 0, 0, 0, 4, 2];
    let heap = [
        vec![0x20],
        words(&[class_id, 0, 0, 0, 0, 0, 0, 0, 4]),
        one_reference_field,
        vec![0x21],
        words(&[thread, 0, class_id, 4, 0]),
        vec![0x23],
        words(&[array, 0, length]),
        vec![8],
        vec![0; length as usize],
        vec![0x08],
        words(&[thread, 1, 2]),
        vec![0x03],
        words(&[array, 1, 0]),
    ];
    record(0x1c, &heap.concat());
    record(0x2c, &[]);
    dump
}
