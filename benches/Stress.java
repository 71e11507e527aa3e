import static org.objectweb.asm.Opcodes.*;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.function.Consumer;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.Remapper;

/**
 * Writes inputs that are as hard as the class format allows. All of them pass the JVM's verifier.
 *
 * <p>Usage: java -cp asm-all.jar Stress.java OUT guava.jar
 */
public class Stress {
    static final int MAX_CODE = 65_535;
    static final int LARGE = 4 << 20;
    static final int METHODS_PER_CLASS = 1_000;

    public static void main(String[] args) throws IOException {
        Path out = Files.createDirectories(Path.of(args[0]));
        largest(out, "Variables", Stress::variables);
        largest(out, "Arrays", Stress::arrays);
        largest(out, "Branches", Stress::branches);
        largest(out, "Handlers", code -> handlers(code, false));
        largest(out, "NestedHandlers", code -> handlers(code, true));
        largest(out, "NestedLoops", Stress::nestedLoops);
        chain(out.resolve("chain-x1.jar"), 10_000, false);
        chain(out.resolve("chain-x10.jar"), 100_000, false);
        chain(out.resolve("ring-x1.jar"), 10_000, true);
        chain(out.resolve("ring-x10.jar"), 100_000, true);
        copies(out.resolve("guava-x1.jar"), Path.of(args[1]), 1);
        copies(out.resolve("guava-x10.jar"), Path.of(args[1]), 10);
    }

    /** 6,500 ints that are all live at once. */
    static void variables(MethodVisitor code) {
        storeInts(code, 6_500);
        sumInts(code, 6_500);
    }

    /** 3,800 large arrays, each dead across all later collections. */
    static void arrays(MethodVisitor code) {
        for (int slot = 1; slot <= 3_800; slot++) {
            storeArray(code, slot);
            code.visitVarInsn(ALOAD, slot);
            code.visitInsn(ARRAYLENGTH);
            code.visitInsn(POP);
            collect(code);
        }
    }

    /** 3,200 ints, live through as many branches that each change one. */
    static void branches(MethodVisitor code) {
        storeInts(code, 3_200);
        for (int slot = 1; slot <= 3_200; slot++) {
            Label skip = new Label();
            code.visitVarInsn(ILOAD, 0);
            code.visitJumpInsn(IFEQ, skip);
            code.visitIincInsn(slot, 1);
            code.visitLabel(skip);
            frameOfInts(code, 3_200);
        }
        sumInts(code, 3_200);
    }

    /** 3,000 handlers that each read an array, side by side or each around the one before. */
    static void handlers(MethodVisitor code, boolean nested) {
        Label first = new Label();
        storeArray(code, 1);
        code.visitLabel(first);
        Object[] locals = {INTEGER, "[B"};
        for (int count = 0; count < 3_000; count++) {
            int slot = nested ? 2 : 2 + count;
            Label start = new Label(), end = new Label(), handler = new Label(), next = new Label();
            code.visitTryCatchBlock(nested ? first : start, end, handler, "java/lang/Exception");
            code.visitLabel(start);
            collect(code);
            code.visitLabel(end);
            code.visitJumpInsn(GOTO, next);
            code.visitLabel(handler);
            code.visitFrame(F_NEW, 2, locals, 1, new Object[] {"java/lang/Exception"});
            code.visitVarInsn(ASTORE, slot);
            code.visitVarInsn(ALOAD, 1);
            code.visitVarInsn(ALOAD, slot);
            code.visitInsn(POP2);
            code.visitLabel(next);
            code.visitFrame(F_NEW, 2, locals, 0, null);
        }
    }

    /** Loops 1,700 deep, which is as far as a short jump reaches, twice. */
    static void nestedLoops(MethodVisitor code) {
        for (int nest = 0; nest < 2; nest++) {
            Label[] heads = new Label[1_701];
            for (int slot = 1; slot < heads.length; slot++) {
                storeInt(code, slot);
                code.visitLabel(heads[slot] = new Label());
                frameOfInts(code, slot);
            }
            storeArray(code, heads.length);
            for (int slot = heads.length - 1; slot > 0; slot--) {
                code.visitIincInsn(slot, -1);
                code.visitVarInsn(ILOAD, slot);
                code.visitJumpInsn(IFGT, heads[slot]);
            }
        }
    }

    /** Writes a class whose one method has exactly the most code that a method may have. */
    static void largest(Path out, String name, Consumer<MethodVisitor> body) throws IOException {
        ClassWriter writer = begin(name);
        method(writer, "run", code -> {
            body.accept(code);
            Label end = new Label();
            code.visitLabel(end);
            for (int length = end.getOffset() + 1; length < MAX_CODE; length++) {
                code.visitInsn(NOP);
            }
        });
        Files.write(out.resolve(name + ".class"), writer.toByteArray());
    }

    /** Each method calls the next, and the last collects. In a ring it also calls the first. */
    static void chain(Path jar, int length, boolean ring) throws IOException {
        try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(jar))) {
            for (int first = 0; first < length; first += METHODS_PER_CLASS) {
                ClassWriter writer = begin(owner(first));
                for (int index = first; index < first + METHODS_PER_CLASS; index++) {
                    int current = index, next = (index + 1) % length;
                    method(writer, "m" + current, code -> {
                        if (current == 0) storeArray(code, 1);
                        if (next == 0) collect(code);
                        if (next == 0 && !ring) return;
                        code.visitVarInsn(ILOAD, 0);
                        code.visitVarInsn(ISTORE, 2);
                        code.visitVarInsn(ILOAD, 2);
                        code.visitMethodInsn(INVOKESTATIC, owner(next), "m" + next, "(I)V", false);
                    });
                }
                zip.putNextEntry(new ZipEntry(owner(first) + ".class"));
                zip.write(writer.toByteArray());
            }
        }
    }

    static String owner(int method) {
        return "Chain" + method / METHODS_PER_CLASS;
    }

    /** Shades a jar's classes into `count` packages of one jar, so that no two share a name. */
    static void copies(Path jar, Path original, int count) throws IOException {
        try (ZipFile in = new ZipFile(original.toFile());
                ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(jar))) {
            for (int copy = 0; copy < count; copy++) {
                String prefix = "copy" + copy + "/";
                Remapper shade = new Remapper() {
                    @Override
                    public String map(String name) {
                        return in.getEntry(name + ".class") == null ? name : prefix + name;
                    }
                };
                for (ZipEntry entry : Collections.list(in.entries())) {
                    if (!entry.getName().endsWith(".class")) continue;
                    ClassWriter writer = new ClassWriter(0);
                    new ClassReader(in.getInputStream(entry)).accept(new ClassRemapper(writer, shade), 0);
                    zip.putNextEntry(new ZipEntry(prefix + entry.getName()));
                    zip.write(writer.toByteArray());
                }
            }
        }
    }

    static ClassWriter begin(String name) {
        // Frames are given, because ASM takes minutes to compute them for nested handlers.
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(V1_8, ACC_PUBLIC, name, null, "java/lang/Object", null);
        return writer;
    }

    static void method(ClassWriter writer, String name, Consumer<MethodVisitor> body) {
        MethodVisitor code = writer.visitMethod(ACC_PUBLIC | ACC_STATIC, name, "(I)V", null, null);
        code.visitCode();
        body.accept(code);
        code.visitInsn(RETURN);
        code.visitMaxs(0, 0);
    }

    static void frameOfInts(MethodVisitor code, int lastSlot) {
        code.visitFrame(F_NEW, lastSlot + 1, Collections.nCopies(lastSlot + 1, INTEGER).toArray(), 0, null);
    }

    static void storeInt(MethodVisitor code, int slot) {
        code.visitVarInsn(ILOAD, 0);
        code.visitVarInsn(ISTORE, slot);
    }

    static void storeInts(MethodVisitor code, int count) {
        for (int slot = 1; slot <= count; slot++) {
            storeInt(code, slot);
        }
    }

    static void sumInts(MethodVisitor code, int count) {
        code.visitInsn(ICONST_0);
        for (int slot = 1; slot <= count; slot++) {
            code.visitVarInsn(ILOAD, slot);
            code.visitInsn(IADD);
        }
        code.visitInsn(POP);
    }

    static void storeArray(MethodVisitor code, int slot) {
        code.visitLdcInsn(LARGE);
        code.visitIntInsn(NEWARRAY, T_BYTE);
        code.visitVarInsn(ASTORE, slot);
    }

    static void collect(MethodVisitor code) {
        code.visitMethodInsn(INVOKESTATIC, "java/lang/System", "gc", "()V", false);
    }
}
