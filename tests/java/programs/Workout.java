import java.io.*;
import java.lang.annotation.*;
import java.util.*;
import java.util.concurrent.CountDownLatch;
import java.util.function.*;

/** Ordinary Java with slots to spare in every method. Prints its results and stack traces. */
public class Workout {
    @Target(ElementType.TYPE_USE)
    @Retention(RetentionPolicy.RUNTIME)
    @interface Seen { String value(); }

    @Target(ElementType.TYPE_USE)
    @interface Unseen { String value(); }

    static final CountDownLatch OPEN = new CountDownLatch(0);
    final int base;

    Workout(int seed) {
        this(seed > 2 ? seed * 2 : -seed, "unused");
        int first = seed + 1;
        print(first, first);
        int second = seed + 2;
        print(second, second);
    }

    Workout(int seed, String unused) {
        int doubled = seed * 2;
        base = doubled;
    }

    static void print(Object a, Object b) { System.out.println(a + " " + b); }

    static long sequential(int n, long scale) {
        int a = n + 1;
        print(a, a * a);
        long b = scale * 3;
        print(b, b + 1);
        double c = n / 2.0;
        print(c, c * c);
        String d = "n" + n;
        print(d, d.length());
        return scale;
    }

    static int reassigned(int n) {
        int x = n * 2;
        print(x, x);
        int between = n + 7;
        print(between, between);
        x = n * 3;
        print(x, x);
        x = 99;
        n = 5;
        print("after", "dead stores");
        x = n + 1;
        x++;
        int y = x;
        x += 10;
        y++;
        return n;
    }

    static int copiesAndConstants(int n) {
        int limit = 3;
        int copy = n;
        int sum = 0;
        for (int i = 0; i < limit; i++) {
            int old = copy;
            copy += i;
            sum += old * limit;
        }
        int swapped = sum;
        sum = copy;
        copy = swapped;
        return sum - copy;
    }

    int loops(int[] numbers, List<String> words) {
        int total = base;
        for (int number : numbers) total += number;
        outer:
        for (String word : words) {
            switch (word) {
                case "skip": continue;
                case "stop": break outer;
                default:
                    int length = word.length();
                    total += length;
            }
        }
        int captured = total;
        IntUnaryOperator add = n -> { int m = n + captured; int twice = m * 2; return twice; };
        return add.applyAsInt(1);
    }

    static int handlers(String text) throws IOException {
        int stage = 1;
        try (StringReader reader = new StringReader(text)) {
            int first = reader.read();
            stage = 2;
            int parsed = Integer.parseInt(text);
            stage = 3;
            return first / parsed;
        } catch (@Seen("catch") NumberFormatException | ArithmeticException e) {
            int reached = stage;
            return -reached;
        } finally {
            String done = "finally " + text;
            print(done, stage);
        }
    }

    static int annotated(Object input) {
        int unused = 4;
        @Seen("text") String text = (@Unseen("cast") String) input;
        print(text, text);
        @Unseen("list") List<@Seen("element") String> list = new @Seen("new") ArrayList<>();
        list.add("x");
        list.add("y");
        @Seen("flag") boolean flag = input instanceof @Seen("instanceof") Comparable;
        for (@Unseen("i") int i = 0; i < 2; i++) print(flag, i);
        Supplier<Object> make = @Seen("reference") Object::new;
        return make.get() == null ? 0 : 1;
    }

    static int released(byte[] parameter) throws InterruptedException {
        byte[] data = new byte[2 << 20];
        int sum = 0;
        for (int i = 0; i < 2; i++) sum += data[i] + parameter[i];
        OPEN.await();
        return sum;
    }

    /** Each statement can throw, on its own line, with its operands computed on other lines. */
    static int failing(int which, int[] numbers, Object text) {
        int zero = 0;
        int index = which * 10;
        int element = which == 1 ? numbers[index] : 0;
        int divisor = which - 2;
        int quotient =
                element
                / divisor;
        Object alias = text;
        String cast = (String) alias;
        int length = cast
                .length();
        return quotient + length
                / zero;
    }

    public static void main(String[] args) throws Exception {
        print(sequential(3, 5), reassigned(4));
        print(copiesAndConstants(6), new Workout(3).loops(new int[] {1, 2}, Arrays.asList("a", "skip", "bc", "stop", "d")));
        for (String text : new String[] {"7", "0", "x"}) print(text, handlers(text));
        print(annotated("text"), released(new byte[2 << 20]));
        Object[] texts = {"a", "b", "c", 3, null};
        for (int which = 0; which < texts.length; which++) {
            try {
                failing(which, new int[1], texts[which]);
            } catch (RuntimeException e) {
                print(e.getClass(), Arrays.toString(e.getStackTrace()));
            }
        }
    }
}
