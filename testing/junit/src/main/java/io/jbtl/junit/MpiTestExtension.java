package io.jbtl.junit;

import io.jbtl.mpi.RankFailedException;
import io.jbtl.mpi.job.ThreadRanks;
import io.jbtl.params.Params;
import io.jbtl.spi.BtlException;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.platform.commons.support.AnnotationSupport;
import org.opentest4j.TestAbortedException;

/** Skips JUnit's own calls of an {@link MpiTest} and of the methods around it, and runs a job in their place. */
final class MpiTestExtension implements InvocationInterceptor, ParameterResolver {
    private static final int MAX_RANKS = 256;

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return TestRank.CORE_TYPES.contains(parameter.getParameter().getType());
    }

    @Override
    public @Nullable Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
        return null;
    }

    @Override
    public void interceptBeforeEachMethod(
            Invocation<Void> call, ReflectiveInvocationContext<Method> method, ExtensionContext context) {
        call.skip();
    }

    @Override
    public void interceptAfterEachMethod(
            Invocation<Void> call, ReflectiveInvocationContext<Method> method, ExtensionContext context) {
        call.skip();
    }

    @Override
    public void interceptTestMethod(
            Invocation<Void> call, ReflectiveInvocationContext<Method> method, ExtensionContext context)
            throws Exception {
        call.skip();
        MpiTest test = AnnotationSupport.findAnnotation(Optional.of(method.getExecutable()), MpiTest.class)
                .orElseThrow();
        if (test.ranks() < 1 || test.ranks() > MAX_RANKS || test.timeoutSeconds() < 1) {
            throw new ExtensionConfigurationException(
                    "an @MpiTest has from 1 to " + MAX_RANKS + " ranks, and a timeout of a second or more");
        }
        if (Params.class.getModule().isNamed()) {
            throw new ExtensionConfigurationException(
                    "an @MpiTest runs on the class path. Give Surefire <useModulePath>false</useModulePath>");
        }
        Class<?> type = context.getRequiredTestClass();
        var rank = new TestRank(type.getName(), TestRank.nameOf(method.getExecutable()));
        var _ = rank.methodsIn(type);
        try {
            switch (test.in()) {
                case THREADS ->
                    new ThreadRanks<Boolean>(test.ranks(), paramsOf(test))
                            .run(
                                    _ -> new RankClassLoader(type.getClassLoader()),
                                    Duration.ofSeconds(test.timeoutSeconds()),
                                    () -> {
                                        rank.run();
                                        return true;
                                    });
                case PROCESSES -> new RankJvms(test, rank).runInProcesses();
                case CONTAINERS -> new RankJvms(test, rank).runInContainers();
            }
        } catch (RankFailedException e) {
            if (e.getCause() instanceof TestAbortedException skipped) {
                throw skipped;
            }
            throw new AssertionError(e.getMessage(), e.getCause());
        } catch (BtlException timeout) {
            throw new AssertionError(timeout.getMessage(), timeout.getCause());
        }
    }

    static Map<String, String> settingsOf(MpiTest test) {
        Map<String, String> settings = new LinkedHashMap<>();
        for (String setting : test.params()) {
            String[] parts = setting.split("=", 2);
            if (parts.length < 2) {
                throw new ExtensionConfigurationException(
                        "each of an @MpiTest's params is name=value, not '" + setting + "'");
            }
            settings.put(parts[0].strip(), parts[1].strip());
        }
        return settings;
    }

    static Params paramsOf(MpiTest test) {
        Params.Builder params = Params.builder();
        settingsOf(test).forEach(params::mca);
        return params.build();
    }
}
