package io.jbtl.tck;

import org.junit.jupiter.api.DynamicTest;

/** A numbered sentence of the manual, and its check on a job of {@code ranks} ranks. */
record Rule(String number, String statement, int ranks, Check check) {
    interface Check {
        void run(Stage stage) throws Exception;
    }

    DynamicTest testOf(ProviderFactory factory) {
        return DynamicTest.dynamicTest(number + " " + statement, () -> {
            try (Stage stage = new Stage(factory, ranks)) {
                check.run(stage);
            } catch (Exception | AssertionError e) {
                throw new AssertionError("rule " + number + " is broken: " + e.getMessage(), e);
            }
        });
    }
}
