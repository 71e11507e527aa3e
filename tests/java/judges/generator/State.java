package generator;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.FrameNode;

/** The verifier's view at one instruction. A slot that is unusable, or a second half, is null. */
record State(Kind[] locals, List<Kind> stack) {
    State copy() {
        return new State(locals.clone(), new ArrayList<>(stack));
    }

    void store(int slot, Kind kind) {
        if (slot > 0 && locals[slot - 1] != null && locals[slot - 1].width() == 2) locals[slot - 1] = null;
        if (kind.width() == 2) locals[slot + 1] = null;
        locals[slot] = kind;
    }

    void initialise(Kind uninitialised, Kind kind) {
        Arrays.asList(locals).replaceAll(held -> uninitialised.equals(held) ? kind : held);
        stack.replaceAll(held -> uninitialised.equals(held) ? kind : held);
    }

    /** The verifier allows no backward jump while this holds. */
    boolean hasUninitialised() {
        return Stream.concat(Arrays.stream(locals), stack.stream()).anyMatch(k -> k != null && k.isUninitialised());
    }

    /** The state where two paths with equally high stacks meet. */
    State meet(State other) {
        State met = copy();
        Arrays.setAll(met.locals, slot -> Kind.common(locals[slot], other.locals[slot]));
        for (int i = 0; i < stack.size(); i++) met.stack.set(i, Kind.common(stack.get(i), other.stack.get(i)));
        return met;
    }

    /** The state of a handler that covers only this instruction. */
    State caught() {
        State caught = new State(locals.clone(), new ArrayList<>(List.of(Kind.THROWABLE)));
        Arrays.asList(caught.locals).replaceAll(kind -> kind == null || kind.isUninitialised() ? null : kind);
        return caught;
    }

    FrameNode frame() {
        List<Object> types = new ArrayList<>();
        for (int slot = 0; slot < locals.length; slot += locals[slot] == null ? 1 : locals[slot].width()) {
            types.add(locals[slot] == null ? Opcodes.TOP : locals[slot].inFrame());
        }
        while (!types.isEmpty() && types.get(types.size() - 1) == Opcodes.TOP) types.remove(types.size() - 1);
        Object[] operands = stack.stream().map(Kind::inFrame).toArray();
        return new FrameNode(Opcodes.F_NEW, types.size(), types.toArray(), operands.length, operands);
    }
}
