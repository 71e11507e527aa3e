package tools;

import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jacoco.core.instr.Instrumenter;
import org.jacoco.core.runtime.OfflineInstrumentationAccessGenerator;

/**
 * Instruments a jar with JaCoCo, for {@link Link} to verify. JaCoCo keeps its probe array in the
 * slot after the parameters, and moves every other variable up by one.
 *
 *   Cover IN.jar OUT.jar
 */
public final class Cover {
    public static void main(String[] args) throws Exception {
        try (InputStream in = Files.newInputStream(Path.of(args[0])); OutputStream out = Files.newOutputStream(Path.of(args[1]))) {
            new Instrumenter(new OfflineInstrumentationAccessGenerator()).instrumentAll(in, out, args[0]);
        }
    }
}
