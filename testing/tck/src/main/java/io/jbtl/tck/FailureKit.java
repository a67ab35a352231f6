package io.jbtl.tck;

import io.jbtl.tck.rules.FailureRules;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * The rules about peers that die, for a provider that can kill a rank within this JVM. A provider whose ranks die only
 * with their process needs tests in real processes instead.
 *
 * <p>JUnit's thread calls it.
 */
public abstract class FailureKit {
    private final ProviderFactory factory;

    /** Tests the provider of {@code factory}. */
    protected FailureKit(ProviderFactory factory) {
        this.factory = Objects.requireNonNull(factory, "factory");
    }

    /** Ends a rank of the factory's latest job as a crash would. The kit then only closes that rank. */
    protected abstract void kill(int rank);

    /** Returns a test for each rule. */
    @TestFactory
    public final Stream<DynamicTest> rules() {
        return new FailureRules(this::kill).all().stream().map(rule -> ProviderKit.testOf(rule, factory));
    }
}
