package generator;

import static org.objectweb.asm.Opcodes.*;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.objectweb.asm.*;

/**
 * Writes a jar of methods that chance would never produce: exactly at a size limit, or with a jump
 * at the end of its reach, and with an edit on offer that makes them longer. {@link Compare} runs them.
 *
 *   Extremes OUT.jar
 */
public final class Extremes {
    private static final String EFFECTS = "generator/Effects";
    private final MethodVisitor code;

    private Extremes(MethodVisitor code) {
        this.code = code;
    }

    public static void main(String[] args) throws IOException {
        try (ZipOutputStream jar = new ZipOutputStream(Files.newOutputStream(Path.of(args[0])))) {
            for (int size : new int[] {35, 325, 8000, 65535}) {
                add(jar, "Constant" + size, m -> m.constant().padTo(size - 1));
                add(jar, "Release" + size, m -> m.release().padTo(size - 1));
            }
            add(jar, "Shrinking65535", m -> m.temporaries(3000).padTo(65534));
            for (int opcode : new int[] {GOTO, IFNE}) {
                String jump = opcode == GOTO ? "Goto" : "If";
                add(jar, "Forward" + jump, m -> m.forward(opcode));
                add(jar, "Backward" + jump, m -> m.backward(opcode));
            }
            for (int shift = 0; shift < 4; shift++) {
                int start = 8 + shift;
                add(jar, "Switch" + shift, m -> m.padTo(start).switchAfterRelease());
            }
            add(jar, "UninitialisedInHandler", Extremes::uninitialisedInHandler);
        }
    }

    private static void add(ZipOutputStream jar, String name, Consumer<Extremes> body) throws IOException {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_FRAMES);
        writer.visit(V1_8, ACC_PUBLIC, name, null, "java/lang/Object", null);
        MethodVisitor run = writer.visitMethod(ACC_PUBLIC | ACC_STATIC, "run", "()V", null, null);
        body.accept(new Extremes(run));
        run.visitInsn(RETURN);
        run.visitMaxs(0, 0);
        jar.putNextEntry(new ZipEntry(name + ".class"));
        jar.write(writer.toByteArray());
    }

    private void effect(String name, String descriptor) {
        code.visitMethodInsn(INVOKESTATIC, EFFECTS, name, descriptor, false);
    }

    private Label here() {
        Label label = new Label();
        code.visitLabel(label);
        return label;
    }

    /** Fills up to `offset` with instructions that no rewrite removes. */
    private Extremes padTo(int offset) {
        effect("nextI", "()I");
        for (int left = offset - here().getOffset() - 3; left > 0; left--) code.visitInsn(INEG);
        effect("record", "(I)V");
        if (here().getOffset() != offset) throw new AssertionError("no room to pad to " + offset);
        return this;
    }

    /** Pushing the constant at each use saves its slot and costs four bytes. */
    private Extremes constant() {
        code.visitIntInsn(SIPUSH, 1000);
        code.visitVarInsn(ISTORE, 0);
        for (int use = 0; use < 4; use++) {
            code.visitVarInsn(ILOAD, 0);
            effect("record", "(I)V");
        }
        return this;
    }

    /** A payload that needs its slot, since a loop reads it, and is then dead during a wait. */
    private Extremes release() {
        code.visitLdcInsn(1 << 20);
        code.visitIntInsn(NEWARRAY, T_BYTE);
        code.visitVarInsn(ASTORE, 0);
        Label head = here();
        code.visitVarInsn(ALOAD, 0);
        code.visitInsn(ARRAYLENGTH);
        code.visitJumpInsn(IFEQ, head);
        code.visitFieldInsn(GETSTATIC, EFFECTS, "OPEN", "Ljava/util/concurrent/CountDownLatch;");
        code.visitMethodInsn(INVOKEVIRTUAL, "java/util/concurrent/CountDownLatch", "await", "()V", false);
        effect("observeLocals", "()V");
        return this;
    }

    private Extremes temporaries(int count) {
        for (int slot = 0; slot < count; slot++) {
            effect("nextI", "()I");
            code.visitVarInsn(ISTORE, slot);
            if (slot < 2) continue;
            code.visitVarInsn(ILOAD, slot - 2);
            effect("record", "(I)V");
        }
        return this;
    }

    /** Emits `opcode` to `target`, taken on some runs. Returns the jump's offset. */
    private int jumpSometimes(int opcode, Label target) {
        Label stay = new Label();
        effect("fuel", "()Z");
        if (opcode == GOTO) code.visitJumpInsn(IFEQ, stay);
        int offset = here().getOffset();
        code.visitJumpInsn(opcode, target);
        code.visitLabel(stay);
        return offset;
    }

    private void forward(int opcode) {
        Label end = new Label();
        int jump = jumpSometimes(opcode, end);
        release().padTo(jump + Short.MAX_VALUE);
        code.visitLabel(end);
    }

    private void backward(int opcode) {
        Label head = here();
        release().padTo(-Short.MIN_VALUE - (opcode == GOTO ? 6 : 3));
        jumpSometimes(opcode, head);
    }

    /** The release moves the switch, which changes its padding. */
    private void switchAfterRelease() {
        Label one = new Label(), other = new Label();
        release().effect("nextI", "()I");
        code.visitTableSwitchInsn(0, 1, other, one, one);
        code.visitLabel(one);
        effect("mayThrow", "()V");
        code.visitLabel(other);
    }

    /** An object waits for its constructor in a slot, and a handler's frame holds it. */
    private void uninitialisedInHandler() {
        temporaries(4);
        Label start = new Label(), end = new Label(), handler = new Label(), construct = new Label();
        code.visitTryCatchBlock(start, end, handler, null);
        code.visitTypeInsn(NEW, EFFECTS + "$Left");
        code.visitVarInsn(ASTORE, 7);
        code.visitLabel(start);
        effect("mayThrow", "()V");
        code.visitLabel(end);
        code.visitJumpInsn(GOTO, construct);
        code.visitLabel(handler);
        effect("record", "(Ljava/lang/Object;)V");
        code.visitLabel(construct);
        code.visitVarInsn(ALOAD, 7);
        effect("nextI", "()I");
        code.visitMethodInsn(INVOKESPECIAL, EFFECTS + "$Left", "<init>", "(I)V", false);
        code.visitVarInsn(ALOAD, 7);
        effect("record", "(Ljava/lang/Object;)V");
    }
}
