package io.jbtl.bootstrap.pmix;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class PmixAbiTest {
    /** Every other field has the name of its macro. */
    private static final Map<String, String> EXPRESSIONS = Map.of(
            "PROC_SIZE", "sizeof(pmix_proc_t)",
            "PROC_NSPACE", "offsetof(pmix_proc_t, nspace)",
            "PROC_RANK", "offsetof(pmix_proc_t, rank)",
            "VALUE_SIZE", "sizeof(pmix_value_t)",
            "VALUE_TYPE", "offsetof(pmix_value_t, type)",
            "VALUE_DATA", "offsetof(pmix_value_t, data.bo.bytes)",
            "VALUE_BYTE_COUNT", "offsetof(pmix_value_t, data.bo.size)",
            "INFO_SIZE", "sizeof(pmix_info_t)",
            "INFO_KEY", "offsetof(pmix_info_t, key)",
            "INFO_VALUE", "offsetof(pmix_info_t, value)");

    private static final String SIGNATURES = """
            #include <stddef.h>
            #include <pmix.h>
            #define IS(f, type) _Static_assert(__builtin_types_compatible_p(__typeof__(f), type), #f);
            IS(PMIx_Init, int(pmix_proc_t *, pmix_info_t *, size_t))
            IS(PMIx_Finalize, int(const pmix_info_t *, size_t))
            IS(PMIx_Abort, int(int, const char *, pmix_proc_t *, size_t))
            IS(PMIx_Put, int(unsigned char, const char *, pmix_value_t *))
            IS(PMIx_Commit, int(void))
            IS(PMIx_Fence, int(const pmix_proc_t *, size_t, const pmix_info_t *, size_t))
            IS(PMIx_Get, int(const pmix_proc_t *, const char *, const pmix_info_t *, size_t, pmix_value_t **))
            IS(PMIx_Get_version, const char *(void))
            IS(PMIx_Error_string, const char *(int))
            IS(((pmix_value_t *) 0)->type, unsigned short)
            IS(((pmix_proc_t *) 0)->rank, unsigned int)
            """;

    @Test
    void everyConstantAndSignatureIsTheHeaders(@TempDir Path folder) throws Exception {
        String debian = System.getProperty("os.arch").replace("amd64", "x86_64") + "-linux-gnu";
        Optional<Path> headers = Stream.of(Path.of("/usr/lib", debian, "pmix2/include"), Path.of("/usr/include"))
                .filter(include -> Files.exists(include.resolve("pmix.h")))
                .findFirst();
        assumeTrue(headers.isPresent() && Files.exists(Path.of("/usr/bin/cc")), "needs gcc and libpmix-dev");

        var source = new StringBuilder(SIGNATURES);
        for (Field field : PmixAbi.class.getDeclaredFields()) {
            String c = EXPRESSIONS.getOrDefault(field.getName(), field.getName());
            String claim = field.get(null) instanceof String text
                    ? "__builtin_strcmp(%s, \"%s\") == 0".formatted(c, text)
                    : "(int) (%s) == %s".formatted(c, field.get(null));
            source.append("_Static_assert(%s, \"%s\");\n".formatted(claim, field.getName()));
        }
        Path file = Files.writeString(folder.resolve("abi.c"), source);
        Process cc = new ProcessBuilder("cc", "-fsyntax-only", "-I" + headers.get(), file.toString())
                .redirectErrorStream(true)
                .start();
        String messages = cc.inputReader().readAllAsString();
        assertThat(cc.waitFor()).as(messages).isZero();
    }
}
