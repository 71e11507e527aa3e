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
 * observations. Exits 1 if a rewritten method holds an object that the original had let go, or lets
 * go of a watched object that the original held.
 *
 *   java -Xint -XX:+UseSerialGC Retention ORIGINAL.jar REWRITTEN.jar...
 */
public final class Retention {
    /** Each costs a full collection. */
    static final int OBSERVATIONS = 12;

    /** Which objects of the last run are watched. */
    private static final BitSet watched = new BitSet();

    public static void main(String[] args) throws Exception {
        Map<String, byte[]> originals = Jars.classes(args[0]);
        List<Map<String, byte[]>> rewrites = new ArrayList<>();
        for (int i = 1; i < args.length; i++) rewrites.add(Jars.classes(args[i]));
        int compared = 0, released = 0, kept = 0, wrong = 0;
        for (String name : originals.keySet()) {
            List<BitSet> before = survivors(originals.get(name));
            for (int jar = 0; jar < rewrites.size(); jar++) {
                byte[] rewritten = rewrites.get(jar).get(name);
                if (Arrays.equals(originals.get(name), rewritten)) continue;
                List<BitSet> after = survivors(rewritten);
                for (int i = 0; i < before.size(); i++) {
                    compared++;
                    BitSet pinned = without(after.get(i), before.get(i)), freed = without(before.get(i), after.get(i));
                    if (!pinned.isEmpty() || freed.intersects(watched)) {
                        wrong++;
                        System.out.printf("%s %s, observation %d: pins %s, frees %s, watched %s%n", args[jar + 1], name, i, pinned, freed, watched);
                        break;
                    }
                    if (!freed.isEmpty()) released++;
                    if (after.get(i).intersects(watched)) kept++;
                }
            }
        }
        System.out.printf("compared=%d released=%d kept=%d wrong=%d%n", compared, released, kept, wrong);
        System.exit(wrong == 0 ? 0 : 1);
    }

    private static BitSet without(BitSet all, BitSet others) {
        BitSet rest = (BitSet) all.clone();
        rest.andNot(others);
        return rest;
    }

    /** For each of the first observations, the objects that survive it, numbered in order of creation. */
    static List<BitSet> survivors(byte[] generated) throws ReflectiveOperationException {
        List<WeakReference<Object>> objects = new ArrayList<>();
        List<BitSet> survivors = new ArrayList<>();
        watched.clear();
        Effects.tracker = object -> {
            watched.set(objects.size(), object instanceof Effects.Watched);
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
