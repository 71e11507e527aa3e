package generator;

/** Where a generated class gets its stack map frames. */
enum Frames {
    /** Often wider than the values, and without some usable slots, as a compiler declares them. */
    DECLARED,
    /** Exact, from ASM, which also turns unreachable code into `nop; athrow`. */
    COMPUTED,
    /** None: the class is of version 49, for the old verifier. */
    NONE
}
