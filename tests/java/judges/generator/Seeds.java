package generator;

import static org.objectweb.asm.Opcodes.*;

import java.util.function.Consumer;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.tree.*;

/** Loads generated classes. */
final class Seeds {
    /** Defines and verifies a class in a loader of its own. */
    static Class<?> load(byte[] bytes) {
        Class<?> loaded = new ClassLoader(Seeds.class.getClassLoader()) {
            Class<?> define() {
                return defineClass(null, bytes, 0, bytes.length);
            }
        }.define();
        loaded.getDeclaredFields();
        return loaded;
    }

    /**
     * Loads a class with each payload allocation turned into a call. Both can throw and neither
     * touches a local, so HotSpot finds the same roots. `edit` then sees the generated method.
     */
    static Class<?> loadProbed(byte[] bytes, Consumer<MethodNode> edit) {
        ClassNode cls = new ClassNode();
        new ClassReader(bytes).accept(cls, 0);
        for (MethodNode method : cls.methods) {
            for (AbstractInsnNode insn : method.instructions.toArray()) {
                if (insn.getOpcode() == NEWARRAY && ((IntInsnNode) insn).operand == T_BYTE) {
                    method.instructions.set(insn, new MethodInsnNode(INVOKESTATIC, "generator/Effects", "allocate", "(I)[B"));
                }
            }
        }
        edit.accept(cls.methods.get(0));
        ClassWriter writer = new ClassWriter(0);
        cls.accept(writer);
        return load(writer.toByteArray());
    }
}
