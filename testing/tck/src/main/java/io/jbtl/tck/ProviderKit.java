package io.jbtl.tck;

import io.jbtl.tck.rules.CloseRules;
import io.jbtl.tck.rules.ContextRules;
import io.jbtl.tck.rules.FaultRules;
import io.jbtl.tck.rules.FlowRules;
import io.jbtl.tck.rules.MessageRules;
import io.jbtl.tck.rules.OneSidedRules;
import io.jbtl.tck.rules.Rule;
import io.jbtl.tck.rules.RuleFixture;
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
 * <p>JUnit's thread calls it.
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
                .map(rule -> testOf(rule, factory));
    }

    static DynamicTest testOf(Rule rule, ProviderFactory factory) {
        return DynamicTest.dynamicTest(rule.number() + " " + rule.statement(), () -> {
            LocalJob job = factory.job(rule.ranks());
            try (RuleFixture fixture = new RuleFixture(factory, job, job.timeout(), job::open)) {
                rule.check().run(fixture);
            } catch (Exception | AssertionError e) {
                throw new AssertionError("rule " + rule.number() + " is broken: " + e.getMessage(), e);
            }
        });
    }
}
