package tools;

import java.io.IOException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Access to the classes in a jar, for the other judges. */
public final class Jars {
    /** The classes of a jar in order, by entry name without `.class`. */
    public static Map<String, byte[]> classes(String jar) throws IOException {
        Map<String, byte[]> classes = new LinkedHashMap<>();
        try (ZipFile zip = new ZipFile(jar)) {
            for (ZipEntry entry : Collections.list(zip.entries())) {
                String name = entry.getName();
                if (name.endsWith(".class")) classes.put(name.replaceFirst("\\.class$", ""), zip.getInputStream(entry).readAllBytes());
            }
        }
        return classes;
    }
}
