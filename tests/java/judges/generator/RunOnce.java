package generator;

import tools.Jars;

/** Runs each generated class of a jar once, for a debugger or a JVM log to watch. */
public final class RunOnce {
    public static void main(String[] args) throws Exception {
        for (byte[] generated : Jars.classes(args[0]).values()) Effects.trace(Seeds.load(generated), 1);
    }
}
