package io.jbtl.integration.messages;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.integration.harness.CaseMatrix;
import io.jbtl.integration.harness.Checkout;
import io.jbtl.integration.harness.ForcedTransport;
import io.jbtl.integration.harness.JobLaunch;
import io.jbtl.integration.harness.RankSupport;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** The first example, as it stands in the checkout. */
class HelloTest {
    @Test
    void runsAsASourceFileOnOneRank() {
        assertThat(JobLaunch.of(1, source()).run().assertSuccess().lines())
                .singleElement()
                .asString()
                .startsWith("Hello from rank 0 of 1");
    }

    @TestFactory
    Stream<DynamicTest> passesOnEveryTransport(@TempDir Path classes) {
        String classPath = System.getProperty("java.class.path");
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(null, null, null, "-proc:none", "-cp", classPath, "-d", classes.toString(), source()))
                .isZero();
        CaseMatrix matrix = new CaseMatrix(3).launch(launch -> launch.classPath(classes));
        for (ForcedTransport transport : ForcedTransport.ALL) {
            matrix.addUnopened("Hello over " + transport, _ -> hello(transport));
        }
        return matrix.tests();
    }

    private static String source() {
        return Checkout.ROOT.resolve("examples/Hello.java").toString();
    }

    private static void hello(ForcedTransport transport) throws ReflectiveOperationException {
        PrintStream out = System.out;
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        transport.params().forEach(System::setProperty);
        System.setOut(new PrintStream(printed, true, UTF_8));
        try {
            Class.forName("Hello").getMethod("main", String[].class).invoke(null, (Object) new String[0]);
        } finally {
            System.setOut(out);
            transport.params().keySet().forEach(System::clearProperty);
        }
        assertThat(printed.toString(UTF_8))
                .startsWith("Hello from rank " + RankSupport.rank() + " of 3")
                .contains("over " + transport.domain() + " (")
                .endsWith(
                        transport.connectionDomain() == null
                                ? ")\n"
                                : "through " + transport.connectionDomain() + ")\n");
    }
}
