import static java.lang.constant.ConstantDescs.CD_String;
import static java.lang.constant.ConstantDescs.CD_void;

import java.io.IOException;
import java.lang.classfile.AccessFlags;
import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassFileVersion;
import java.lang.classfile.ClassModel;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeModel;
import java.lang.classfile.FieldModel;
import java.lang.classfile.Interfaces;
import java.lang.classfile.MethodModel;
import java.lang.classfile.Superclass;
import java.lang.classfile.attribute.ConstantValueAttribute;
import java.lang.classfile.attribute.DeprecatedAttribute;
import java.lang.classfile.attribute.ExceptionsAttribute;
import java.lang.classfile.attribute.InnerClassesAttribute;
import java.lang.classfile.attribute.SignatureAttribute;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.AccessFlag;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Writes a package {@code mpi} as classes of Java 8 that have its signatures and no code, so that any {@code javac} can compile against it. A program that
 * runs on them gets an error that says what to do. The arguments are the folder of the real classes, and that of the new ones.
 */
final class ApiStubs {
    private static final String ADVICE =
            "jbtl needs Java 25, and this program is running on the classes that are only for compiling."
                    + " Start it with 'jbtl run' or jbtl's mpjrun.sh, which find that Java.";

    private static final ClassDesc ERROR = ClassDesc.of("java.lang.UnsupportedClassVersionError");

    private ApiStubs() {}

    public static void main(String[] args) throws IOException {
        Path from = Path.of(args[0]);
        Path to = Path.of(args[1]);
        try (DirectoryStream<Path> files = Files.newDirectoryStream(from.resolve("mpi"), "*.class")) {
            Path folder = Files.createDirectories(to.resolve("mpi"));
            for (Path file : files) {
                ClassModel real = ClassFile.of().parse(file);
                Files.write(
                        folder.resolve(file.getFileName()),
                        ClassFile.of().build(real.thisClass().asSymbol(), stub -> copy(real, stub)));
            }
        }
        // By this marker, jbtl run knows the classes for its own and puts the real ones in their place.
        try (DirectoryStream<Path> markers = Files.newDirectoryStream(from.resolve("META-INF/jbtl"))) {
            for (Path marker : markers) {
                Files.writeString(
                        Files.createDirectories(to.resolve("META-INF/jbtl")).resolve(marker.getFileName()), "");
            }
        }
    }

    private static void copy(ClassModel real, ClassBuilder stub) {
        stub.with(ClassFileVersion.of(ClassFile.JAVA_8_VERSION, 0));
        real.forEach(element -> {
            switch (element) {
                case AccessFlags _,
                        Superclass _,
                        Interfaces _,
                        SignatureAttribute _,
                        InnerClassesAttribute _,
                        DeprecatedAttribute _ -> stub.with(element);
                case FieldModel field
                when isVisible(field.flags()) ->
                    stub.transformField(field, (builder, part) -> {
                        if (part instanceof AccessFlags
                                || part instanceof ConstantValueAttribute
                                || part instanceof SignatureAttribute) {
                            builder.with(part);
                        }
                    });
                case MethodModel method
                when isVisible(method.flags()) ->
                    stub.transformMethod(method, (builder, part) -> {
                        switch (part) {
                            case AccessFlags _, ExceptionsAttribute _, SignatureAttribute _, DeprecatedAttribute _ ->
                                builder.with(part);
                            case CodeModel _ -> builder.withCode(ApiStubs::fail);
                            default -> {}
                        }
                    });
                default -> {}
            }
        });
        stub.withMethodBody(
                ConstantDescs.CLASS_INIT_NAME, ConstantDescs.MTD_void, ClassFile.ACC_STATIC, ApiStubs::fail);
    }

    private static boolean isVisible(AccessFlags flags) {
        return flags.has(AccessFlag.PUBLIC) || flags.has(AccessFlag.PROTECTED);
    }

    private static void fail(CodeBuilder code) {
        code.new_(ERROR)
                .dup()
                .loadConstant(ADVICE)
                .invokespecial(ERROR, ConstantDescs.INIT_NAME, MethodTypeDesc.of(CD_void, CD_String))
                .athrow();
    }
}
