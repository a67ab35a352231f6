package io.jbtl.tck.rules;

/** A numbered sentence of the manual, and its check on a job of {@code ranks} ranks. */
public record Rule(String number, String statement, int ranks, Check check) {
    public interface Check {
        void run(RuleFixture fixture) throws Exception;
    }
}
