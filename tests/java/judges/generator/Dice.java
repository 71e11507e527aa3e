package generator;

import java.util.List;
import java.util.Random;

/** Every random choice. The same seed gives the same choices on any JDK. */
final class Dice {
    private final Random random;

    Dice(long seed) {
        // Neighbouring seeds give Random nearly the same first draw.
        random = new Random(new Random(seed).nextLong());
    }

    int below(int bound) {
        return random.nextInt(bound);
    }

    boolean percent(int chance) {
        return below(100) < chance;
    }

    <T> T among(List<T> choices) {
        return choices.get(below(choices.size()));
    }

    @SafeVarargs
    final <T> T oneOf(T... choices) {
        return choices[below(choices.length)];
    }
}
