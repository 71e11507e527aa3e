package shop.core;

/** The half of each finding that lies in another module. */
public class Index {
    public static int build() {
        byte[] table = new byte[64 << 20];
        table[1] = 2;
        return table[1];
    }
}
