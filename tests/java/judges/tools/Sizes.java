package tools;

/** Prints `CLASS CODE_LENGTH MAX_LOCALS` for the first method of each class in a jar. */
public final class Sizes {
    public static void main(String[] args) throws Exception {
        Jars.classes(args[0]).forEach((name, bytes) -> {
            Listing first = Listing.of(bytes).get(0);
            System.out.println(name + " " + first.codeLength() + " " + first.method().maxLocals);
        });
    }
}
