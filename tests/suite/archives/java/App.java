import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/** The class that the archive tests pack. Lint has one finding in it, and a rewrite changes it. */
public class App {
    /** Streams the archives it is given, which checks each local header, size and checksum. */
    public static void main(String[] archives) throws IOException {
        int entries = 0;
        for (String archive : archives) {
            entries += stream(Files.readAllBytes(Paths.get(archive)));
        }
        System.out.println(pinned() + " and " + wasteful(2) + ", " + entries + " entries");
    }

    static int stream(byte[] archive) throws IOException {
        int start = new String(archive, StandardCharsets.ISO_8859_1).indexOf("PK\3\4");
        ZipInputStream in = new ZipInputStream(new ByteArrayInputStream(archive, start, archive.length));
        int entries = 0;
        for (ZipEntry entry; (entry = in.getNextEntry()) != null; entries++) {
            byte[] content = in.readAllBytes();
            if (entry.getName().matches(".*\\.[jw]ar")) {
                entries += stream(content);
            }
        }
        return entries;
    }

    static int pinned() {
        byte[] data = new byte[8 << 20];
        int length = data.length;
        System.gc();
        return length;
    }

    static int wasteful(int seed) {
        int a = seed + 1;
        int b = a * a;
        int c = b * b;
        return c + c;
    }
}
