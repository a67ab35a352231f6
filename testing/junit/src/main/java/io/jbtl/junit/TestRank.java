package io.jbtl.junit;

import static org.junit.platform.commons.support.HierarchyTraversalMode.BOTTOM_UP;
import static org.junit.platform.commons.support.HierarchyTraversalMode.TOP_DOWN;

import io.jbtl.mpi.Mpi;
import io.jbtl.mpi.Team;
import io.jbtl.mpi.Threading;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.commons.support.HierarchyTraversalMode;
import org.junit.platform.commons.support.ReflectionSupport;

/** What each rank of an {@link MpiTest} does, wherever it runs. */
record TestRank(String className, String methodName) {
    static final Set<Class<?>> CORE_TYPES = Set.of(Team.class, Mpi.class);

    static String nameOf(Method method) {
        return method.getName() + Arrays.toString(method.getParameterTypes());
    }

    /** Returns the test's method, with those that run before and after it. */
    List<Method> methodsIn(Class<?> type) {
        List<Method> methods = new ArrayList<>(marked(type, BeforeAll.class, TOP_DOWN));
        methods.addAll(marked(type, BeforeEach.class, TOP_DOWN));
        methods.add(ReflectionSupport.findMethods(type, method -> nameOf(method).equals(methodName), BOTTOM_UP)
                .getFirst());
        methods.addAll(marked(type, AfterEach.class, BOTTOM_UP));
        methods.addAll(marked(type, AfterAll.class, BOTTOM_UP));
        for (Method method : methods) {
            if (!CORE_TYPES.containsAll(List.of(method.getParameterTypes()))) {
                throw new ExtensionConfigurationException(
                        method + " runs on each rank, and so can take only a Team or an Mpi");
            }
        }
        if (Stream.of(type.getDeclaredConstructors()).noneMatch(constructor -> constructor.getParameterCount() == 0)) {
            throw new ExtensionConfigurationException("each rank makes its own " + className
                    + ", so that needs a constructor with no parameters, and cannot be @Nested");
        }
        return methods;
    }

    private static List<Method> marked(Class<?> type, Class<? extends Annotation> mark, HierarchyTraversalMode order) {
        return AnnotationSupport.findAnnotatedMethods(type, mark, order);
    }

    /** Runs the test with the classes of the thread's loader. After a failure nothing more runs, since it might wait for ranks that wait for this one. */
    void run() throws ClassNotFoundException {
        Class<?> type = Class.forName(className, true, Thread.currentThread().getContextClassLoader());
        Object test = ReflectionSupport.newInstance(type);
        List<Method> methods = methodsIn(type);
        @Nullable
        Mpi core = methods.stream().anyMatch(method -> method.getParameterCount() > 0)
                ? Mpi.open(Threading.MULTIPLE)
                : null;
        for (Method method : methods) {
            var _ = ReflectionSupport.invokeMethod(
                    method,
                    test,
                    Stream.of(method.getParameterTypes())
                            .map(wanted -> wanted == Team.class
                                    ? Objects.requireNonNull(core).world()
                                    : core)
                            .toArray());
        }
        if (core != null) {
            core.closeTogether();
        }
    }
}
