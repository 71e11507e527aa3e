package generator;

import static org.objectweb.asm.Opcodes.*;

import java.util.Arrays;
import java.util.BitSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.*;

/** Appends instructions and tracks the verifier's state, so that what is generated is valid. */
final class Emitter {
    final MethodNode method;
    final Frames frames;
    /** The slots that code may use. Gaps force the wide instructions. */
    final List<Integer> slots;
    /** Slots that an enclosing construct relies on: loop counters, monitors, uninitialised objects. */
    final BitSet reserved = new BitSet();
    /** For each instruction, what a handler that covers it may assume. */
    final Map<AbstractInsnNode, State> caught = new IdentityHashMap<>();
    InsnList code;
    State state;
    int lastStored;

    Emitter(MethodNode method, Frames frames, List<Integer> slots) {
        this.method = method;
        this.frames = frames;
        this.slots = slots;
        code = method.instructions;
        method.maxLocals = slots.get(slots.size() - 1) + 2;
    }

    void emit(AbstractInsnNode insn, int pops, Kind... pushes) {
        code.add(insn);
        caught.put(insn, state.caught());
        List<Kind> stack = state.stack();
        stack.subList(stack.size() - pops, stack.size()).clear();
        stack.addAll(Arrays.asList(pushes));
        method.maxStack = Math.max(method.maxStack, stack.stream().mapToInt(Kind::width).sum());
    }

    void op(int opcode, int pops, Kind... pushes) {
        emit(new InsnNode(opcode), pops, pushes);
    }

    /** Calls a method of {@link Effects}. */
    void effect(String name, String descriptor, Kind... result) {
        int arguments = Type.getArgumentTypes(descriptor).length;
        emit(new MethodInsnNode(INVOKESTATIC, "generator/Effects", name, descriptor), arguments, result);
    }

    void jump(int opcode, LabelNode target) {
        int operands = opcode == GOTO ? 0 : opcode >= IF_ICMPEQ && opcode <= IF_ACMPNE ? 2 : 1;
        emit(new JumpInsnNode(opcode, target), operands);
    }

    void load(int slot) {
        Kind kind = state.locals()[slot];
        emit(new VarInsnNode(kind.opcode(ILOAD), slot), 0, kind);
    }

    void store(int slot) {
        Kind kind = top();
        VarInsnNode store = new VarInsnNode(kind.opcode(ISTORE), slot);
        emit(store, 1);
        state.store(slot, kind);
        lastStored = slot;
        // ASM and the old verifier also pass the state after a store to its handlers.
        if (frames != Frames.DECLARED) caught.put(store, caught.get(store).meet(state.caught()));
    }

    void duplicate() {
        op(top().width() == 2 ? DUP2 : DUP, 0, top());
    }

    void discard() {
        op(top().width() == 2 ? POP2 : POP, 1);
    }

    Kind top() {
        return state.stack().get(state.stack().size() - 1);
    }

    LabelNode mark() {
        LabelNode label = new LabelNode();
        code.add(label);
        return label;
    }

    /** Starts a jump target. */
    void bind(LabelNode label, State entry) {
        AbstractInsnNode last = code.getLast();
        while (last instanceof LabelNode || last instanceof LineNumberNode) last = last.getPrevious();
        if (last instanceof FrameNode) op(NOP, 0);
        code.add(label);
        code.add(entry.frame());
        state = entry.copy();
        method.maxStack = Math.max(method.maxStack, state.stack().stream().mapToInt(Kind::width).sum());
    }

    /** What a handler for the instructions from `start` up to `end` may assume. There must be one. */
    State caughtBetween(AbstractInsnNode start, AbstractInsnNode end) {
        State met = null;
        for (AbstractInsnNode insn = start; insn != end; insn = insn.getNext()) {
            State here = caught.get(insn);
            if (here != null) met = met == null ? here : met.meet(here);
        }
        return met;
    }

    List<Integer> holding(Kind kind) {
        return slots.stream().filter(s -> state.locals()[s] != null && state.locals()[s].fits(kind)).toList();
    }

    List<Integer> writable(Kind kind) {
        return slots.stream().filter(s -> IntStream.range(s, s + kind.width()).noneMatch(reserved::get)).toList();
    }
}
