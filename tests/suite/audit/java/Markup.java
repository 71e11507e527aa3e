/** A finding whose source and bytecode both look like markup. */
public class Markup {
    static long sink;

    static void run() throws Exception {
        byte[] data = new byte[4 << 20]; sink += data.length;
        Thread.sleep("</template></script><img src=x onerror=document.title='run'>".length());
    }
}
