/** A 64 MB array is no root any more at System.gc(). */
public class CleanTextbook extends Common {
    public static void setToNull() throws Exception {
        byte[] placeholder = new byte[64_000_000];
        placeholder = null;
        System.gc();
        serve();
    }

    public static void slotReusedByLaterInt() throws Exception {
        { byte[] placeholder = new byte[64_000_000]; }
        int a = 0;
        System.gc();
        serve();
    }

    public static void methodHasReturned() throws Exception {
        methodHasReturned$callee();
        System.gc();
        serve();
    }

    static void methodHasReturned$callee() {
        byte[] placeholder = new byte[64_000_000];
    }
}
