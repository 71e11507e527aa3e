import net.bytebuddy.asm.Advice;
import org.spongepowered.asm.mixin.Mixin;

/** The same wasteful body in each kind of template, and once in an ordinary class. */
public class Templates {
    static class Ordinary {
        static int twice(int n) { int a = n + 1; int b = a * 2; return b; }
    }

    static class OnEnter {
        @Advice.OnMethodEnter
        static int twice(@Advice.Argument(0) int n) { int a = n + 1; int b = a * 2; return b; }
    }

    static class OnExit {
        // The store looks dead, but Byte Buddy turns it into the advised method's result.
        @Advice.OnMethodExit
        static void twice(@Advice.Return(readOnly = false) int n) { int a = n + 1; int b = a * 2; n = b; }
    }

    @Mixin
    static class Mixed {
        static int twice(int n) { int a = n + 1; int b = a * 2; return b; }
    }

    @kotlin.Metadata
    static class Inline {
        // kotlinc opens an inline function's body with this marker variable.
        static int twice(int n) { int $i$f$twice = 0; int a = n + 1; int b = a * 2; return b; }
    }
}
