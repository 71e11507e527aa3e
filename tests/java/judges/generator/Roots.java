package generator;

import static org.objectweb.asm.Opcodes.*;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.*;
import tools.Jars;

/**
 * Prints what HotSpot's interpreter does with the objects in a generated method's slots, for
 * comparison with slotwise's root model. Each line is one object at one call:
 *
 *   CLASS INSTRUCTION_INDEX held|freed SLOT...
 *
 * One run collects garbage. A second, whose added calls would disturb the roots, notes the stores.
 *
 *   java -Xint -XX:+UseSerialGC Roots GENERATED.jar
 */
public final class Roots {
    private static final Map<Integer, Object> slots = new TreeMap<>();
    /** The index of the running `observeLocals` call, or -1. */
    private static int position = -1;

    public static void main(String[] args) throws Exception {
        for (var generated : Jars.classes(args[0]).entrySet()) {
            List<BitSet> survivors = Retention.survivors(generated.getValue());
            List<Object> objects = new ArrayList<>();
            Effects.tracker = object -> {
                objects.add(object);
                return object;
            };
            Effects.observer = () -> {
                BitSet alive = survivors.isEmpty() ? null : survivors.remove(0);
                if (alive != null && position >= 0) report(generated.getKey(), objects, alive);
                position = -1;
            };
            slots.clear();
            Effects.trace(Seeds.loadProbed(generated.getValue(), Roots::noteStores), 1);
        }
    }

    private static void report(String name, List<Object> objects, BitSet alive) {
        for (int i = 0; i < objects.size(); i++) {
            StringBuilder holders = new StringBuilder();
            for (var slot : slots.entrySet()) {
                if (slot.getValue() == objects.get(i)) holders.append(' ').append(slot.getKey());
            }
            if (alive.get(i) || !holders.isEmpty()) System.out.println(name + " " + position + (alive.get(i) ? " held" : " freed") + holders);
        }
    }

    public static void stored(Object value, int slot) {
        slots.put(slot, value);
    }

    public static void reached(int instruction) {
        position = instruction;
    }

    private static void noteStores(MethodNode method) {
        method.maxStack += 2;
        InsnList code = method.instructions;
        int index = 0, lastTwo = 0;
        for (AbstractInsnNode insn : code.toArray()) {
            int opcode = insn.getOpcode();
            if (opcode < 0) continue;
            if (insn instanceof VarInsnNode store && opcode >= ISTORE) {
                boolean initialised = opcode == ASTORE && lastTwo != (NEW << 8 | DUP);
                code.insertBefore(insn, note(new InsnNode(initialised ? DUP : ACONST_NULL), store.var));
                if (opcode == LSTORE || opcode == DSTORE) code.insertBefore(insn, note(new InsnNode(ACONST_NULL), store.var + 1));
            } else if (insn instanceof MethodInsnNode call && call.name.equals("observeLocals")) {
                code.insertBefore(insn, new LdcInsnNode(index));
                code.insertBefore(insn, new MethodInsnNode(INVOKESTATIC, "generator/Roots", "reached", "(I)V"));
            }
            lastTwo = (lastTwo << 8 | opcode) & 0xffff;
            index++;
        }
        int slot = method.access == ACC_STATIC ? 0 : 1;
        for (Type parameter : Type.getArgumentTypes(method.desc)) {
            if (parameter.getSort() >= Type.ARRAY) code.insert(note(new VarInsnNode(ALOAD, slot), slot));
            slot += parameter.getSize();
        }
    }

    private static InsnList note(AbstractInsnNode value, int slot) {
        InsnList note = new InsnList();
        note.add(value);
        note.add(new LdcInsnNode(slot));
        note.add(new MethodInsnNode(INVOKESTATIC, "generator/Roots", "stored", "(Ljava/lang/Object;I)V"));
        return note;
    }
}
