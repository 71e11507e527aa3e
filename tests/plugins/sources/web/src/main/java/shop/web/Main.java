package shop.web;

import shop.core.Index;

/** Fits a heap of 100 MB only once `pages` is released. */
public class Main {
    public static void main(String[] args) {
        byte[] pages = new byte[64 << 20];
        pages[0] = 40;
        int first = pages[0];
        System.out.println(first + Index.build());
    }
}
