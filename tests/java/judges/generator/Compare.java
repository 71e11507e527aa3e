package generator;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tools.Jars;

/**
 * Verifies and runs each generated class and its rewritten forms, and exits 1 if any differs.
 *
 *   Compare ORIGINAL.jar REWRITTEN.jar...
 */
public final class Compare {
    private static final int RUNS = 4;

    public static void main(String[] args) throws Exception {
        Map<String, byte[]> originals = Jars.classes(args[0]);
        Map<String, long[]> expected = new HashMap<>();
        for (var original : originals.entrySet()) expected.put(original.getKey(), traces(original.getValue()));
        System.out.printf("methods=%d events=%d%n", originals.size(), Effects.events);
        int wrong = 0;
        for (String jar : List.of(args).subList(1, args.length)) {
            Map<String, byte[]> rewritten = Jars.classes(jar);
            int changed = 0;
            for (String name : originals.keySet()) {
                if (Arrays.equals(originals.get(name), rewritten.get(name))) continue;
                changed++;
                try {
                    if (Arrays.equals(expected.get(name), traces(rewritten.get(name)))) continue;
                    System.out.println(jar + " " + name + " computes something else");
                } catch (LinkageError | ReflectiveOperationException e) {
                    System.out.println(jar + " " + name + " " + e.toString().lines().limit(6).toList());
                }
                wrong++;
            }
            System.out.printf("%s changed=%d%n", jar, changed);
        }
        System.out.println("wrong=" + wrong);
        System.exit(wrong == 0 ? 0 : 1);
    }

    private static long[] traces(byte[] bytes) throws ReflectiveOperationException {
        Class<?> generated = Seeds.load(bytes);
        long[] traces = new long[RUNS];
        for (int run = 0; run < RUNS; run++) traces[run] = Effects.trace(generated, run + 1);
        return traces;
    }
}
