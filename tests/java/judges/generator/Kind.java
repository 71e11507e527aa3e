package generator;

import java.util.List;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.LabelNode;

/** A verification type: its descriptor, its spelling in a stack map frame, and its supertype. */
record Kind(String descriptor, Object inFrame, Kind parent) {
    static final Kind INT = new Kind("I", Opcodes.INTEGER, null);
    static final Kind LONG = new Kind("J", Opcodes.LONG, null);
    static final Kind FLOAT = new Kind("F", Opcodes.FLOAT, null);
    static final Kind DOUBLE = new Kind("D", Opcodes.DOUBLE, null);
    static final Kind OBJECT = named("java/lang/Object", null);
    static final Kind STRING = named("java/lang/String", OBJECT);
    static final Kind THROWABLE = named("java/lang/Throwable", OBJECT);
    static final Kind INTS = named("[I", OBJECT);
    /** Large enough for a retention finding. */
    static final Kind PAYLOAD = named("[B", OBJECT);
    static final Kind SUPPLIER = named("java/util/function/IntSupplier", OBJECT);
    static final Kind BASE = named("generator/Effects$Base", SUPPLIER);
    static final Kind LEFT = named("generator/Effects$Left", BASE);
    static final Kind RIGHT = named("generator/Effects$Right", BASE);
    static final Kind NULL = new Kind(OBJECT.descriptor, Opcodes.NULL, null);
    static final Kind UNINITIALISED_THIS = new Kind(OBJECT.descriptor, Opcodes.UNINITIALIZED_THIS, null);

    static final List<Kind> NUMBERS = List.of(INT, LONG, FLOAT, DOUBLE);
    static final List<Kind> REFERENCES = List.of(OBJECT, STRING, INTS, PAYLOAD, SUPPLIER, BASE, LEFT, RIGHT);

    static Kind named(String internalName, Kind parent) {
        return new Kind(Type.getObjectType(internalName).getDescriptor(), internalName, parent);
    }

    static Kind uninitialised(LabelNode allocation) {
        return new Kind(OBJECT.descriptor, allocation, null);
    }

    /** The nearest type that both fit, or null. */
    static Kind common(Kind a, Kind b) {
        if (a == null || b == null) return null;
        if (a.fits(b)) return b;
        Kind candidate = a;
        while (candidate != null && !b.fits(candidate)) candidate = candidate.parent;
        return candidate;
    }

    boolean fits(Kind other) {
        if (equals(NULL)) return other.isReference() && !other.isUninitialised();
        return equals(other) || parent != null && parent.fits(other);
    }

    boolean isReference() {
        return descriptor.length() > 1;
    }

    boolean isUninitialised() {
        return inFrame instanceof LabelNode || equals(UNINITIALISED_THIS);
    }

    int width() {
        return Type.getType(descriptor).getSize();
    }

    /** This type's form of an int opcode: ILOAD, ISTORE, IADD, IRETURN and so on. */
    int opcode(int forInt) {
        return Type.getType(descriptor).getOpcode(forInt);
    }
}
