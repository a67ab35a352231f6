package io.jbtl.tck;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * The rules that every provider must keep, one JUnit test each, named by the rule's number. None is ever skipped.
 *
 * {@snippet :
 * class MyProviderTest extends ProviderKit {
 *     MyProviderTest() {
 *         super(new MyFactory());
 *     }
 * }
 * }
 *
 * <p>JUnit's thread calls it; it holds no buffer.
 */
public abstract class ProviderKit {
    private final ProviderFactory factory;

    /** Tests the provider of {@code factory}. */
    protected ProviderKit(ProviderFactory factory) {
        this.factory = Objects.requireNonNull(factory, "factory");
    }

    /** Returns a test for each rule. */
    @TestFactory
    public final Stream<DynamicTest> rules() {
        return Stream.of(
                        MessageRules.ALL,
                        FlowRules.ALL,
                        ContextRules.ALL,
                        CloseRules.ALL,
                        FaultRules.ALL,
                        OneSidedRules.ALL)
                .flatMap(List::stream)
                .map(rule -> rule.testOf(factory));
    }
}
