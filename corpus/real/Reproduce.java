import java.io.*;
import java.lang.reflect.*;
import java.nio.file.*;
import org.jline.builtins.Nano;
import org.jline.terminal.impl.DumbTerminal;

/** Runs one of two library methods in which lint finds a pinned buffer, on an input of 30 MB. */
public class Reproduce {
    public static void main(String[] args) throws Throwable {
        Path input = Files.createTempFile("slotwise-input", null);
        input.toFile().deleteOnExit();
        try (Writer out = Files.newBufferedWriter(input)) {
            out.write("<log4j:configuration xmlns:log4j=\"http://jakarta.apache.org/log4j/\">\n");
            for (int i = 0; i < 30_000; i++) out.write("<!--" + "x".repeat(992) + "-->\n");
            out.write("</log4j:configuration>\n");
        }
        if (args[0].equals("jline")) openInEditor(input);
        else configureLogging(input);
    }

    /** DOMConfigurator.doConfigure holds `sw`, a copy of the file, while it makes and parses another. */
    static void configureLogging(Path input) throws Exception {
        System.setProperty("log4j1.compatibility", "true");
        try (Reader in = Files.newBufferedReader(input)) {
            new org.apache.log4j.xml.DOMConfigurator().doConfigure(in, org.apache.log4j.LogManager.getLoggerRepository());
        }
    }

    /** Nano.Buffer.read holds `bos`, a second copy of the file, while it splits the first into lines. */
    static void openInEditor(Path input) throws Throwable {
        DumbTerminal terminal = new DumbTerminal(InputStream.nullInputStream(), OutputStream.nullOutputStream());
        Class<?> type = Class.forName("org.jline.builtins.Nano$Buffer");
        Constructor<?> constructor = type.getDeclaredConstructor(Nano.class, String.class);
        Method open = type.getDeclaredMethod("open");
        Field size = Nano.class.getDeclaredField("size");
        AccessibleObject.setAccessible(new AccessibleObject[] { constructor, open, size }, true);
        Nano nano = new Nano(terminal, input.getParent());
        ((org.jline.terminal.Size) size.get(nano)).setColumns(2000);
        try {
            open.invoke(constructor.newInstance(nano, input.toString()));
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }
}
