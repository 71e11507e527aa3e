import java.util.Arrays;
import java.util.SplittableRandom;

/** Summarises COUNT readings, then draws a map of as many cells. It needs room for only one of the two. */
public class Survey {
    public static void main(String[] args) {
        int count = Integer.parseInt(args[0]);
        long[] palette = new long[count / 8];
        long[] readings = measure(count);
        long peak = Arrays.stream(readings).max().orElse(0);
        System.out.println("peak " + peak);

        long[] map = draw(count, peak);
        System.out.println("drew " + map.length + " cells in " + palette.length + " colours");
    }

    static long[] measure(int count) {
        return new SplittableRandom(1).longs(count, 0, 1000).toArray();
    }

    static long[] draw(int cells, long peak) {
        long[] map = new long[cells];
        Arrays.fill(map, peak);
        return map;
    }
}
