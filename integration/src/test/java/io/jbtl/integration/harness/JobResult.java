package io.jbtl.integration.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;

/** How a {@link JobLaunch} ended, and all that it printed. */
public record JobResult(int status, String out, String err) {
    public List<String> lines() {
        return out.lines().toList();
    }

    public JobResult assertSuccess() {
        assertThat(status).withFailMessage(this::toString).isZero();
        return this;
    }

    /** Checks that the status is not 0, and that standard error has each of {@code words}. */
    public JobResult assertFailure(String... words) {
        assertThat(status).withFailMessage(this::toString).isNotZero();
        assertThat(err).contains(words);
        return this;
    }

    @Override
    public String toString() {
        return "status " + status + "\n--- standard output\n" + out + "--- standard error\n" + err;
    }
}
