package io.jbtl.uct;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class UctAbiTest {
    private static final String PROLOGUE = """
            #include <poll.h>
            #include <stddef.h>
            #include <stdio.h>
            #include <sys/eventfd.h>
            #include <time.h>
            #include <uct/api/uct.h>
            #define SAME(name, c, java) \\
                if ((long)(c) != (java)) printf("%s is %ld in C and %ld in Java\\n", name, (long)(c), (long)(java));
            #define WIDTH(type, field) sizeof(((type *)0)->field)
            int main(void) {
            """;

    private static final List<String> STRUCTS_IN_CALL_ARENA = List.of(
            "uct_component_attr_t",
            "uct_md_attr_t",
            "uct_iface_attr_t",
            "uct_iface_params_t",
            "uct_ep_params_t",
            "uct_mem_alloc_params_t",
            "uct_allocated_memory_t",
            "uct_rkey_bundle_t");

    /** The widths that the binding's reads and casts take for granted. */
    private static final Map<String, Integer> WIDTHS = Map.of(
            "sizeof(ucs_status_t)", 1,
            "sizeof(uct_alloc_method_t)", 4,
            "sizeof(uct_rkey_t)", 8,
            "WIDTH(uct_completion_t, count)", 4,
            "WIDTH(uct_iov_t, count)", 4,
            "WIDTH(uct_tl_resource_desc_t, dev_type)", 4,
            "WIDTH(uct_component_attr_t, md_resource_count)", 4,
            "WIDTH(uct_iface_attr_t, priority)", 1,
            "WIDTH(uct_mem_alloc_params_t, flags)", 4,
            "WIDTH(uct_mem_alloc_params_t, mds.count)", 4);

    @ParameterizedTest
    @EnumSource
    void everyConstantIsWhatTheHeadersSay(UcxInstallation ucx, @TempDir Path directory) throws Exception {
        StringBuilder source = new StringBuilder(PROLOGUE);
        for (Class<?> holder : List.of(UctAbi.class, UctIfaceOps.class, Ucs.class, Uct.class)) {
            for (Field field : holder.getDeclaredFields()) {
                if (Modifier.isStatic(field.getModifiers())) {
                    C c = field.getAnnotation(C.class);
                    assertThat(c).as("the C form of %s", field).isNotNull();
                    field.setAccessible(true);
                    source.append("#if UCT_VERNO_MINOR >= %d && UCT_VERNO_MINOR <= %d\n%s#endif\n"
                            .formatted(c.since(), c.until(), same(c.value(), field.getLong(null))));
                }
            }
        }
        STRUCTS_IN_CALL_ARENA.forEach(
                type -> source.append(same("sizeof(" + type + ") <= " + CallArena.STRUCT_ROOM, 1)));
        WIDTHS.forEach((expression, width) -> source.append(same(expression, width)));
        // A wrong value, to show that the program reports one.
        source.append(same("UCS_INPROGRESS", 7)).append("return 0;\n}\n");
        Files.writeString(directory.resolve("abi.c"), source);

        List<String> compile = new ArrayList<>(List.of("cc", "-Werror=undef", "-o", "abi", "abi.c"));
        if (!ucx.home().isEmpty()) {
            compile.addAll(List.of("-isystem", ucx.home() + "/include"));
        }
        UcxInstallation.Output compiled = UcxInstallation.run(directory, Map.of(), compile);
        assertThat(compiled.status()).as(compiled.err()).isZero();

        assertThat(UcxInstallation.run(directory, Map.of(), List.of(directory + "/abi"))
                        .out())
                .isEqualTo("UCS_INPROGRESS is 1 in C and 7 in Java\n");
    }

    private static String same(String expression, long value) {
        return "SAME(\"%s\", %s, %dL)\n".formatted(expression, expression, value);
    }
}
