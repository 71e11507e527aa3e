import java.lang.ref.*;
import java.util.*;
import java.util.function.Supplier;

/** Each case makes an entry and returns its key, which should then go. Prints whether it does. */
public class OwnKeys {
    static final Cleaner CLEANER = Cleaner.create();
    static long sink;

    static class Document {}

    static class Note {
        final Document about;
        Note(Document about) { this.about = about; }
    }

    interface Case extends Supplier<Object> {}

    static class Value implements Case {
        static final Map<Document, Object> NOTES = Collections.synchronizedMap(new WeakHashMap<>());
        public Object get() { Document key = new Document(); NOTES.put(key, new Note(key)); return key; }
    }

    static class WeakValueCured implements Case {
        static final Map<Document, Object> NOTES = new WeakHashMap<>();
        public Object get() { Document key = new Document(); NOTES.put(key, new WeakReference<>(new Note(key))); return key; }
    }

    static class Interned implements Case {
        static final Map<Document, Document> POOL = new WeakHashMap<>();
        public Object get() { Document key = new Document(); POOL.putIfAbsent(key, key); return key; }
    }

    static class Computed implements Case {
        static final Map<Document, Note> NOTES = new WeakHashMap<>();
        public Object get() { Document key = new Document(); NOTES.computeIfAbsent(key, Note::new); return key; }
    }

    static class ComputedCured implements Case {
        static final Map<Document, Integer> HASHES = new WeakHashMap<>();
        public Object get() { Document key = new Document(); HASHES.computeIfAbsent(key, it -> it.hashCode()); return key; }
    }

    /** A short name is returned as it is. */
    static class Abbreviated implements Case {
        static final Map<String, Object> LABELS = new WeakHashMap<>();
        static String abbreviate(String name) { return name.length() > 30 ? name.substring(0, 30) : name; }
        static void label(String name) { LABELS.put(name, List.of(abbreviate(name))); }
        public Object get() { String key = "table" + sink; label(key); return key; }
    }

    static class InnerMap implements Case {
        static final Map<String, Map<Document, Note>> BY_TOPIC = new HashMap<>();
        public Object get() {
            Document key = new Document();
            BY_TOPIC.computeIfAbsent("news", it -> new WeakHashMap<>()).put(key, new Note(key));
            return key;
        }
    }

    /** The value reaches the map, which holds its keys weakly. */
    static class OwnerOfTheMapCured implements Case {
        static Object lasting;
        final Map<Document, Object> notes = new WeakHashMap<>();
        class Inner { int count() { return notes.size(); } }
        public Object get() { lasting = this; Document key = new Document(); notes.put(key, new Inner()); return key; }
    }

    static class Action implements Case {
        int descriptor;
        public Object get() { CLEANER.register(this, () -> sink += descriptor); return this; }
    }

    static class AnonymousAction implements Case {
        int descriptor;
        public Object get() {
            CLEANER.register(this, new Runnable() { public void run() { sink += descriptor; } });
            return this;
        }
    }

    static class ActionCured implements Case {
        int descriptor;
        public Object get() { int copy = descriptor; CLEANER.register(this, () -> sink += copy); return this; }
    }

    static class Supplied implements Case {
        final ThreadLocal<State> state = ThreadLocal.withInitial(() -> new State());
        class State { Object owner() { return Supplied.this; } }
        public Object get() { return state.get().owner(); }
    }

    static class Set implements Case {
        final ThreadLocal<State> state = new ThreadLocal<>();
        class State { Object owner() { return Set.this; } }
        public Object get() { state.set(new State()); return this; }
    }

    static class SetCured implements Case {
        final ThreadLocal<State> state = new ThreadLocal<>();
        class State { Object owner() { return SetCured.this; } }
        public Object get() { state.set(new State()); state.remove(); return this; }
    }

    static class PerClass implements Case {
        final ClassValue<Codec> codecs = new ClassValue<>() {
            @Override protected Codec computeValue(Class<?> type) { return new Codec(); }
        };
        class Codec { Object owner() { return PerClass.this; } }
        public Object get() { return codecs.get(String.class).owner(); }
    }

    static class PerThreadCured implements Case {
        final ThreadLocal<int[]> counts = new ThreadLocal<>() {
            @Override protected int[] initialValue() { return new int[hashCode() & 7]; }
        };
        public Object get() { counts.get(); return this; }
    }

    static Reference<Object> run(Class<?> type) throws Exception {
        return new WeakReference<>(((Case) type.getDeclaredConstructor().newInstance()).get());
    }

    public static void main(String[] args) throws Exception {
        for (Class<?> type : OwnKeys.class.getDeclaredClasses()) {
            if (type.isInterface() || !Case.class.isAssignableFrom(type)) continue;
            Reference<Object> key = run(type);
            System.gc();
            System.out.println(type.getSimpleName() + (key.get() == null ? " goes" : " stays"));
        }
    }
}
