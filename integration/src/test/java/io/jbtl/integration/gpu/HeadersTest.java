package io.jbtl.integration.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.gpu.memory.Cuda;
import io.jbtl.gpu.ring.Layout;
import io.jbtl.integration.harness.Checkout;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What Java and C must agree on. */
class HeadersTest {
    @TempDir
    Path folder;

    /** Has the compiler compare each constant of a class, whose name matches, with a C expression. */
    private void assertConstants(
            Class<?> holder, String names, UnaryOperator<String> expression, String header, String... options)
            throws Exception {
        StringBuilder source = new StringBuilder("#include <" + header + ">\n");
        for (Field field : holder.getDeclaredFields()) {
            if (Modifier.isStatic(field.getModifiers()) && field.getName().matches(names)) {
                field.setAccessible(true);
                source.append("_Static_assert(%s == %s, \"%s\");\n"
                        .formatted(expression.apply(field.getName()), field.get(null), field.getName()));
            }
        }
        assertThat(source.toString().lines()).hasSizeGreaterThan(8);
        Compilers.library(
                folder, Files.writeString(folder.resolve("constants.c"), source).toString(), options);
    }

    @Test
    void theLayoutIsTheHeaders() throws Exception {
        assertConstants(
                Layout.class,
                "(?!MOST_).*",
                name -> name.startsWith("JBTL_")
                        ? name
                        : name.toLowerCase(Locale.ROOT)
                                .replaceFirst("^([a-z]+)_bytes$", "sizeof(jbtl_$1)")
                                .replaceFirst("^([a-z]+)_(\\w+)$", "offsetof(jbtl_$1, $2)"),
                "jbtl_device.h");
    }

    @Test
    @Tag("slow")
    void theDriversConstantsAreThoseOfCudaH() throws Exception {
        assertConstants(Cuda.class, "CU(DA)?_.*", name -> name, "cuda.h", Compilers.cudaHeaders());
    }

    @Test
    @Tag("slow")
    void theExampleKernelCompilesWithSystemScopeAtomics() throws Exception {
        String kernel = Checkout.ROOT.resolve("examples/kernel_ring.cu").toString();
        Compilers.nvcc(
                "-arch=sm_80", "-c", "--keep", "--keep-dir", folder.toString(), "-o", folder + "/kernel.o", kernel);
        assertThat(Files.readString(folder.resolve("kernel_ring.ptx")))
                .contains("ld.acquire.sys", "st.release.sys")
                .containsPattern("atom\\S*\\.sys\\S*\\.add");
    }
}
