package shop.app;

import shop.core.Index;

/** Fits a heap of 100 MB only once `prices` is released. */
public class Main {
    public static void main(String[] args) {
        byte[] prices = new byte[64 << 20];
        prices[0] = 40;
        int first = prices[0];
        System.out.println(first + Index.build());
    }
}
