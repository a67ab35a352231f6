package io.jbtl.uct;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Runs each public method of the check classes as a test, in one JVM for each UCX. */
class RealUcxTest {
    @TempDir
    Path directory;

    @TestFactory
    Stream<DynamicTest> system() throws Exception {
        return run(UcxInstallation.SYSTEM);
    }

    @TestFactory
    Stream<DynamicTest> recent() throws Exception {
        return run(UcxInstallation.RECENT);
    }

    private Stream<DynamicTest> run(UcxInstallation ucx) throws Exception {
        UcxInstallation.Output output =
                UcxInstallation.java(directory, Map.of("JBTL_UCX_HOME", ucx.home()), Main.class);
        assertThat(output.status()).as("%s", output).isZero();
        return Main.checks().stream()
                .map(check -> dynamicTest(
                        check.getName(),
                        () -> assertThat(output.out().lines()).as(output.err()).contains("passed " + check.getName())));
    }

    static final class Main {
        static List<Method> checks() {
            return Stream.of(UctOperationChecks.class, UctFaultChecks.class)
                    .flatMap(holder -> Stream.of(holder.getDeclaredMethods()))
                    .filter(method -> Modifier.isPublic(method.getModifiers()))
                    .sorted(Comparator.comparing(Method::getName))
                    .toList();
        }

        public static void main(String[] arguments) throws ReflectiveOperationException {
            for (Method check : checks()) {
                try {
                    check.invoke(check.getDeclaringClass().getConstructor().newInstance());
                    System.out.println("passed " + check.getName());
                } catch (InvocationTargetException e) {
                    System.err.println("failed " + check.getName());
                    e.getCause().printStackTrace();
                }
            }
        }
    }
}
