import java.util.Collections;
import java.util.zip.*;

/**
 * Prints each class of a jar that the JDK's own loaders cannot verify. With the jar on the boot
 * class path, and -Xverify:all, this covers the `java.*` classes that Link cannot reload.
 */
public class LinkBoot {
    public static void main(String[] args) throws Exception {
        int linked = 0;
        try (ZipFile zip = new ZipFile(args[0])) {
            for (ZipEntry entry : Collections.list(zip.entries())) {
                String name = entry.getName().replace('/', '.');
                if (!name.endsWith(".class") || name.contains("-")) continue;
                try {
                    Class.forName(name.replaceFirst("\\.class$", ""), false, LinkBoot.class.getClassLoader()).getDeclaredFields();
                    linked++;
                } catch (ClassNotFoundException | LinkageError e) {
                    System.out.println(name + " " + e);
                }
            }
        }
        System.out.println("linked=" + linked);
    }
}
