import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.util.SplittableRandom;

/** Dumps a heap of COUNT randomly linked 32-byte objects that one dead local holds. Arguments: COUNT FILE */
public class Crowd {
    static final class Node {
        Node next, any;
        long weight;
    }

    static Node link(int count) {
        Node[] nodes = new Node[count];
        for (int i = 0; i < count; i++) nodes[i] = new Node();
        SplittableRandom random = new SplittableRandom(1);
        for (int i = 0; i < count; i++) {
            nodes[i].next = nodes[(i + 1) % count];
            nodes[i].any = nodes[random.nextInt(count)];
        }
        return nodes[0];
    }

    public static void main(String[] args) throws Exception {
        Node crowd = link(Integer.parseInt(args[0]));
        System.out.println(crowd.weight);
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(args[1], true);
    }
}
