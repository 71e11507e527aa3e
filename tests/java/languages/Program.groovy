// Dynamic calls, closures and the primitive fast paths, beside statically compiled code.
import groovy.transform.CompileStatic

class Program {
    static int collatz(int start) {
        int steps = 0
        for (long n = start; n != 1; steps++) n = n % 2 == 0 ? n.intdiv(2) : 3 * n + 1
        steps
    }

    @CompileStatic
    static String classify(Object value) {
        String label
        try {
            switch (value) {
                case Integer: label = "int ${(int) value + 1}"; break
                case ~/\d+/: label = 'digits'; break
                default: label = value.toString().reverse()
            }
        } finally {
            synchronized (Program) { print '.' }
        }
        label
    }

    static void main(String[] args) {
        println((1..30).collect { collatz(it) }.max())
        def (first, second) = ['to be or not to be'.tokenize().countBy { it }, 0]
        first.each { word, count -> second += word.size() * count }
        println "$first $second"
        [1, '22', 'abc'].each { println classify(it) }
    }
}
