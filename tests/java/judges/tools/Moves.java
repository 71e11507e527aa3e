package tools;

import static org.objectweb.asm.Opcodes.*;

/** Tells the instructions that only move values from those that compute. */
final class Moves {
    /** Whether a rewrite may add or drop this opcode. All others stay, in order. `wide` is 196. */
    static boolean isMove(int opcode) {
        return opcode < IALOAD || opcode >= ISTORE && opcode < IASTORE || opcode >= POP && opcode <= SWAP
                || opcode == IINC || opcode == 196;
    }
}
