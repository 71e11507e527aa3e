package demo;

/** Which runs of three bytes are common in a sample. */
final class Profile {
    static final int TRIGRAMS = 1 << 24;

    private final long[] common = new long[TRIGRAMS / Long.SIZE];

    Profile(int[] counts) {
        for (int t = 0; t < TRIGRAMS; t++) {
            if (counts[t] > 1) common[t / Long.SIZE] |= 1L << t;
        }
    }

    /** The share of the trigrams of `text` that are common, from 0 to 1. */
    double score(byte[] text) {
        int hits = 0;
        for (int i = 2; i < text.length; i++) {
            int t = trigram(text, i);
            long word = common[t / Long.SIZE];
            if ((word >>> t & 1) != 0) hits++;
        }
        int total = Math.max(1, text.length - 2);
        double share = (double) hits / total;
        return share;
    }

    static int trigram(byte[] text, int end) {
        return (text[end - 2] & 0xff) << 16 | (text[end - 1] & 0xff) << 8 | text[end] & 0xff;
    }
}
