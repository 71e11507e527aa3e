package generator;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import tools.Jars;

/**
 * Asks HotSpot's interpreter which objects a generated method holds, by collecting at each of its
 * observations. Exits 1 if a rewritten method holds an object that the original had let go.
 *
 *   java -Xint -XX:+UseSerialGC Retention ORIGINAL.jar REWRITTEN.jar...
 */
public final class Retention {
    /** Each costs a full collection. */
    static final int OBSERVATIONS = 12;

    public static void main(String[] args) throws Exception {
        Map<String, byte[]> originals = Jars.classes(args[0]);
        List<Map<String, byte[]>> rewrites = new ArrayList<>();
        for (int i = 1; i < args.length; i++) rewrites.add(Jars.classes(args[i]));
        int compared = 0, released = 0, pinned = 0;
        for (String name : originals.keySet()) {
            List<BitSet> before = survivors(originals.get(name));
            for (int jar = 0; jar < rewrites.size(); jar++) {
                byte[] rewritten = rewrites.get(jar).get(name);
                if (Arrays.equals(originals.get(name), rewritten)) continue;
                List<BitSet> after = survivors(rewritten);
                for (int i = 0; i < before.size(); i++) {
                    compared++;
                    BitSet extra = (BitSet) after.get(i).clone();
                    extra.andNot(before.get(i));
                    if (!extra.isEmpty()) {
                        pinned++;
                        System.out.printf("%s %s pins objects %s at observation %d%n", args[jar + 1], name, extra, i);
                        break;
                    }
                    if (!after.get(i).equals(before.get(i))) released++;
                }
            }
        }
        System.out.printf("compared=%d released=%d pinned=%d%n", compared, released, pinned);
        System.exit(pinned == 0 ? 0 : 1);
    }

    /** For each of the first observations, the objects that survive it, numbered in order of creation. */
    static List<BitSet> survivors(byte[] generated) throws ReflectiveOperationException {
        List<WeakReference<Object>> objects = new ArrayList<>();
        List<BitSet> survivors = new ArrayList<>();
        Effects.tracker = object -> {
            objects.add(new WeakReference<>(object));
            return object;
        };
        Effects.observer = () -> {
            if (survivors.size() == OBSERVATIONS) return;
            if (!alive(objects).isEmpty()) System.gc();
            survivors.add(alive(objects));
        };
        Effects.trace(Seeds.loadProbed(generated, method -> {}), 1);
        return survivors;
    }

    private static BitSet alive(List<WeakReference<Object>> objects) {
        BitSet alive = new BitSet();
        for (int i = 0; i < objects.size(); i++) alive.set(i, !objects.get(i).refersTo(null));
        return alive;
    }
}
