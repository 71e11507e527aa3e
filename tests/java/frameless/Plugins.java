/**
 * Runs without Absent and Missing, as programs do without an optional dependency. The old verifier
 * loads two classes whenever they meet in one slot, so sharing a slot can make this fail to link.
 */
public class Plugins {
    static class Absent { int size() { return 1; } }
    static class Missing { int size() { return 2; } }

    static int count;

    static int oneAfterAnother(boolean enabled) {
        String name = String.valueOf(count);
        count += name.length() + name.hashCode() % 1;
        Absent absent;
        if (enabled) {
            absent = new Absent();
            count += absent.size();
            count += absent.size();
        }
        return count;
    }

    static int onEachBranch(int which) {
        Absent absent;
        Missing missing;
        if (which == 1) {
            absent = new Absent();
            count += absent.size();
            count += absent.size();
        } else if (which == 2) {
            missing = new Missing();
            count += missing.size();
            count += missing.size();
        }
        return count;
    }

    static int underOneHandler(boolean enabled) {
        try {
            StringBuffer text = new StringBuffer();
            for (int i = 0; i < 2; i++) text.append(i);
            if (!enabled) return text.length();
            Absent absent = new Absent();
            for (int i = 0; i < 2; i++) count += absent.size();
            return count;
        } catch (RuntimeException e) {
            return -1;
        }
    }

    static int aroundALoop(int rounds) {
        StringBuffer text = new StringBuffer();
        for (int i = 0; i < 2; i++) text.append(i);
        while (rounds-- > 0) {
            Missing missing = new Missing();
            for (int i = 0; i < 2; i++) count += missing.size();
        }
        return count;
    }

    /** At target 1.4 this is a subroutine. */
    static int withFinally(int n) {
        try {
            int twice = n * 2;
            return twice;
        } finally {
            int next = count + 1;
            count = next;
        }
    }

    static int withSlotsToSpare(int n) {
        int a = n + 1;
        int b = a * a;
        int c = b * b;
        return c + c;
    }

    public static void main(String[] args) {
        System.out.println(oneAfterAnother(false) + " " + onEachBranch(0) + " " + underOneHandler(false) + " "
                + aroundALoop(0) + " " + withFinally(3) + " " + withSlotsToSpare(2));
    }
}
