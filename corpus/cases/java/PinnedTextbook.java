/** A 64 MB array is still a root at System.gc(). */
public class PinnedTextbook extends Common {
    public static void stillInScope() throws Exception {
        byte[] placeholder = new byte[64_000_000];
        System.gc();
        serve();
    }

    public static void outOfScopeWithSlotNotReused() throws Exception {
        { byte[] placeholder = new byte[64_000_000]; }
        System.gc();
        serve();
    }
}
