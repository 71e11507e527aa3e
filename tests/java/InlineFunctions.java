import java.util.*;
import kotlin.metadata.*;
import kotlin.metadata.jvm.*;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.*;
import tools.Jars;
import tools.Listing;

/**
 * Exits 1 if a rewrite changed a function or accessor that Kotlin's own metadata calls inline.
 * Needs kotlin-metadata-jvm.jar, the standard library and the judges.
 *
 *   InlineFunctions ORIGINAL.jar REWRITTEN.jar
 */
public class InlineFunctions {
    public static void main(String[] args) throws Exception {
        Map<String, byte[]> rewritten = Jars.classes(args[1]);
        int kept = 0, changed = 0;
        for (var original : Jars.classes(args[0]).entrySet()) {
            Set<String> inline = inlineMethods(original.getValue());
            if (inline.isEmpty()) continue;
            List<Listing> before = Listing.of(original.getValue()), after = Listing.of(rewritten.get(original.getKey()));
            for (int i = 0; i < before.size(); i++) {
                String method = before.get(i).method().name + before.get(i).method().desc;
                if (!inline.contains(method)) continue;
                if (Arrays.equals(before.get(i).bytes(), after.get(i).bytes())) kept++;
                else if (changed++ < 10) System.out.println(original.getKey() + "." + method);
            }
        }
        System.out.printf("inline functions: kept=%d changed=%d%n", kept, changed);
        System.exit(changed == 0 && kept > 0 ? 0 : 1);
    }

    static Set<String> inlineMethods(byte[] bytes) {
        Set<String> inline = new HashSet<>();
        KmDeclarationContainer declarations = declarations(bytes);
        if (declarations == null) return inline;
        for (KmFunction function : declarations.getFunctions()) {
            if (Attributes.isInline(function)) inline.add(String.valueOf(JvmExtensionsKt.getSignature(function)));
        }
        for (KmProperty property : declarations.getProperties()) {
            if (Attributes.isInline(property.getGetter())) inline.add(String.valueOf(JvmExtensionsKt.getGetterSignature(property)));
            if (property.getSetter() != null && Attributes.isInline(property.getSetter())) {
                inline.add(String.valueOf(JvmExtensionsKt.getSetterSignature(property)));
            }
        }
        return inline;
    }

    static KmDeclarationContainer declarations(byte[] bytes) {
        ClassNode cls = new ClassNode();
        new ClassReader(bytes).accept(cls, ClassReader.SKIP_CODE);
        for (AnnotationNode annotation : Objects.requireNonNullElse(cls.visibleAnnotations, List.<AnnotationNode>of())) {
            if (!annotation.desc.equals("Lkotlin/Metadata;")) continue;
            Map<Object, Object> values = new HashMap<>();
            for (int i = 0; i < annotation.values.size(); i += 2) values.put(annotation.values.get(i), annotation.values.get(i + 1));
            int[] version = ((List<?>) values.get("mv")).stream().mapToInt(part -> (Integer) part).toArray();
            var read = KotlinClassMetadata.readLenient(JvmMetadataUtil.Metadata((Integer) values.get("k"), version,
                    strings(values.get("d1")), strings(values.get("d2")), (String) values.get("xs"), null, (Integer) values.get("xi")));
            if (read instanceof KotlinClassMetadata.Class declared) return declared.getKmClass();
            if (read instanceof KotlinClassMetadata.FileFacade file) return file.getKmPackage();
            if (read instanceof KotlinClassMetadata.MultiFileClassPart part) return part.getKmPackage();
        }
        return null;
    }

    static String[] strings(Object list) {
        return list == null ? null : ((List<?>) list).toArray(String[]::new);
    }
}
