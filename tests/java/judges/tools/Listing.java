package tools;

import static org.objectweb.asm.Opcodes.*;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.*;
import org.objectweb.asm.tree.analysis.*;

/** One method as ASM reads it, with the properties that a rewrite must keep. */
public record Listing(String owner, MethodNode method, byte[] bytes, int codeLength) {
    /** Debian's ASM refuses newer versions, though nothing that is read here has changed since Java 17. */
    static ClassReader reader(byte[] bytes) {
        byte[] older = bytes.clone();
        older[7] = (byte) Math.min(bytes[7], V17);
        return new ClassReader(older);
    }

    public static List<Listing> of(byte[] bytes) {
        ClassReader reader = reader(bytes);
        ClassNode cls = new ClassNode();
        reader.accept(cls, ClassReader.EXPAND_FRAMES);
        // ASM shows neither a method's bytes nor its code's length, so walk the members (JVMS 4.5, 4.6).
        List<Listing> listings = new ArrayList<>();
        char[] buffer = new char[reader.getMaxStringLength()];
        int at = reader.header + 10 + 2 * cls.interfaces.size();
        for (int member = -cls.fields.size(); member < cls.methods.size(); member++) {
            if (member == 0) at += 2;
            int start = at, codeLength = 0, attributes = reader.readUnsignedShort(at + 6);
            for (at += 8; attributes-- > 0; at += 6 + reader.readInt(at + 2)) {
                if (member >= 0 && reader.readUTF8(at, buffer).equals("Code")) codeLength = reader.readInt(at + 10);
            }
            if (member >= 0) listings.add(new Listing(cls.name, cls.methods.get(member), Arrays.copyOfRange(bytes, start, at), codeLength));
        }
        return listings;
    }

    int parameterSlots() {
        return (Type.getArgumentsAndReturnSizes(method.desc) >> 2) - (isStatic() ? 1 : 0);
    }

    boolean isStatic() {
        return (method.access & ACC_STATIC) != 0;
    }

    /** The name of each parameter for a reader that takes its slot's first, or last, table entry. */
    List<String> parameterNames(boolean lastEntry) {
        Map<Integer, String> bySlot = new HashMap<>();
        for (LocalVariableNode variable : method.localVariables) {
            // A long that reuses the last parameter's slot is no parameter, and may not fit the new frame.
            if (variable.index + Type.getType(variable.desc).getSize() > parameterSlots()) continue;
            if (lastEntry || !bySlot.containsKey(variable.index)) bySlot.put(variable.index, variable.name);
        }
        List<String> names = new ArrayList<>();
        int slot = 0;
        if (!isStatic()) names.add(bySlot.get(slot++));
        for (Type parameter : Type.getArgumentTypes(method.desc)) {
            names.add(bySlot.get(slot));
            slot += parameter.getSize();
        }
        return names;
    }

    /**
     * Each instruction that is not a move, with its line. Of several entries for one offset, HotSpot
     * takes the first for the instruction there and the last for those after it.
     */
    List<String> effects() {
        List<String> effects = new ArrayList<>();
        int line = -1, exact = -1;
        for (AbstractInsnNode insn : method.instructions) {
            if (insn instanceof LineNumberNode number) {
                line = number.line;
                if (exact < 0) exact = line;
            } else if (insn.getOpcode() >= 0) {
                if (!Moves.isMove(insn.getOpcode())) effects.add(insn.getOpcode() + "@" + (exact < 0 ? line : exact));
                exact = -1;
            }
        }
        return effects;
    }

    /** How many instructions that are not moves come before this one. A rewrite keeps the number. */
    int position(AbstractInsnNode node) {
        int position = 0;
        for (AbstractInsnNode insn = node.getPrevious(); insn != null; insn = insn.getPrevious()) {
            if (insn.getOpcode() >= 0 && !Moves.isMove(insn.getOpcode())) position++;
        }
        return position;
    }

    /** Stores to the slots from `first` up to `end`. */
    long stores(int first, int end, boolean countNulls) {
        return Arrays.stream(method.instructions.toArray())
                .filter(insn -> insn instanceof VarInsnNode store && insn.getOpcode() >= ISTORE && store.var >= first && store.var < end)
                .filter(insn -> countNulls || !followsNull(insn))
                .count();
    }

    /** A load and a store in between leave the null on top. */
    private static boolean followsNull(AbstractInsnNode insn) {
        AbstractInsnNode previous = previous(insn);
        if (is(previous, ISTORE, ASTORE) && is(previous(previous), ILOAD, ALOAD)) return followsNull(previous(previous));
        return is(previous, ACONST_NULL, ACONST_NULL);
    }

    /** Labels and line numbers do not count. */
    private static AbstractInsnNode previous(AbstractInsnNode insn) {
        do insn = insn.getPrevious(); while (insn != null && insn.getOpcode() < 0);
        return insn;
    }

    private static boolean is(AbstractInsnNode insn, int firstOpcode, int lastOpcode) {
        return insn != null && firstOpcode <= insn.getOpcode() && insn.getOpcode() <= lastOpcode;
    }

    /** Whether every frame starts with `this` and the parameters, with their declared types. */
    boolean framesKeepParameters() {
        List<Object> declared = new ArrayList<>(isStatic() ? List.of() : List.of(owner));
        for (Type type : Type.getArgumentTypes(method.desc)) {
            declared.add(switch (type.getSort()) {
                case Type.OBJECT, Type.ARRAY -> type.getInternalName();
                case Type.LONG -> LONG;
                case Type.FLOAT -> FLOAT;
                case Type.DOUBLE -> DOUBLE;
                default -> INTEGER;
            });
        }
        for (AbstractInsnNode insn : method.instructions) {
            if (!(insn instanceof FrameNode frame)) continue;
            List<Object> locals = frame.local.stream().limit(declared.size()).map(t -> t == UNINITIALIZED_THIS ? owner : t).toList();
            if (!locals.equals(declared)) return false;
        }
        return true;
    }

    boolean straddlesLastParameter() {
        return Arrays.stream(method.instructions.toArray()).anyMatch(insn -> insn instanceof VarInsnNode store
                && (insn.getOpcode() == LSTORE || insn.getOpcode() == DSTORE) && store.var == parameterSlots() - 1);
    }

    /** The stack before each instruction, from ASM's analyser; null where it is unreachable. */
    Frame<BasicValue>[] frames() throws AnalyzerException {
        return new Analyzer<>(new BasicInterpreter()).analyze(owner, method);
    }

    /** The operands that backward jumps carry, summed. */
    int operandsAtLoopHeads(Frame<BasicValue>[] frames) {
        int operands = 0;
        for (AbstractInsnNode insn : method.instructions) {
            if (!(insn instanceof JumpInsnNode jump)) continue;
            int from = method.instructions.indexOf(jump), to = method.instructions.indexOf(jump.label);
            if (to < from && frames[from] != null) operands += frames[to].getStackSize();
        }
        return operands;
    }

    /** The deepest stack in words, or `max_stack` if some code is unreachable. */
    int stackNeeded(Frame<BasicValue>[] frames) {
        int deepest = 0;
        for (int i = 0; i < frames.length; i++) {
            if (frames[i] == null && method.instructions.get(i).getOpcode() >= 0) return method.maxStack;
            int words = 0;
            for (int depth = 0; frames[i] != null && depth < frames[i].getStackSize(); depth++) words += frames[i].getStack(depth).getSize();
            deepest = Math.max(deepest, words);
        }
        return deepest;
    }

    /**
     * Whether a debugger can read every variable. HotSpot checks a read against the slot's first entry
     * whose range holds the instruction or ends just before it, and refuses a value of another type.
     */
    boolean variablesAreReadable() {
        InsnList code = method.instructions;
        List<LocalVariableNode> table = method.localVariables;
        for (int i = 0; i < table.size(); i++) {
            for (LocalVariableNode earlier : table.subList(0, i)) {
                LocalVariableNode later = table.get(i);
                if (earlier.index != later.index || later.start == later.end || load(earlier) == load(later)) continue;
                if (code.indexOf(earlier.start) < code.indexOf(later.end) && code.indexOf(later.start) <= code.indexOf(earlier.end)) return false;
            }
        }
        return true;
    }

    private static int load(LocalVariableNode variable) {
        return Type.getType(variable.desc).getOpcode(ILOAD);
    }

    /** Each variable's name, type and signature. */
    Set<String> variables() {
        Set<String> variables = new HashSet<>();
        for (LocalVariableNode v : method.localVariables) variables.add(v.name + " " + v.desc + " " + v.signature);
        return variables;
    }

    /** Type annotations on instructions and handlers, with what they are attached to. */
    List<String> codeAnnotations() {
        List<String> found = new ArrayList<>();
        for (AbstractInsnNode insn : method.instructions) {
            for (var annotation : both(insn.visibleTypeAnnotations, insn.invisibleTypeAnnotations)) {
                found.add(annotation.desc + annotation.values + " at " + position(insn));
            }
        }
        for (TryCatchBlockNode handler : method.tryCatchBlocks) {
            for (var annotation : both(handler.visibleTypeAnnotations, handler.invisibleTypeAnnotations)) {
                found.add(annotation.desc + annotation.values + " on " + handler.type);
            }
        }
        found.sort(null);
        return found;
    }

    /** Type annotations on variables, each with the variable that its slot and range name. */
    Set<String> variableAnnotations() {
        Set<String> found = new HashSet<>();
        InsnList code = method.instructions;
        for (var annotation : both(method.visibleLocalVariableAnnotations, method.invisibleLocalVariableAnnotations)) {
            for (int i = 0; i < annotation.index.size(); i++) {
                int slot = annotation.index.get(i), start = code.indexOf(annotation.start.get(i)), end = code.indexOf(annotation.end.get(i));
                if (start == end) continue;
                String name = method.localVariables.stream()
                        .filter(v -> v.index == slot && code.indexOf(v.start) <= start && end <= code.indexOf(v.end))
                        .map(v -> v.name).findFirst().orElse("?");
                found.add(name + " " + annotation.desc + annotation.values);
            }
        }
        return found;
    }

    private static <T> List<T> both(List<T> visible, List<T> invisible) {
        List<T> all = new ArrayList<>(Objects.requireNonNullElse(visible, List.of()));
        all.addAll(Objects.requireNonNullElse(invisible, List.of()));
        return all;
    }
}
