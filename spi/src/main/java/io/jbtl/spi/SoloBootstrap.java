package io.jbtl.spi;

import io.jbtl.spi.provider.Bootstrap;
import io.jbtl.spi.provider.Modex;
import java.time.Duration;

/** The job of a process that no launcher started: one rank. */
final class SoloBootstrap implements Bootstrap {
    @Override
    public String jobId() {
        return "solo-" + ProcessHandle.current().pid();
    }

    @Override
    public int rank() {
        return 0;
    }

    @Override
    public int size() {
        return 1;
    }

    @Override
    public int node(int rank) {
        return 0;
    }

    @Override
    public boolean oneMachine() {
        return true;
    }

    @Override
    public Modex exchange(byte[] mine, Duration timeout) {
        byte[] kept = mine.clone();
        return _ -> kept.clone();
    }

    @Override
    public void abort(int status, String reason) {
        System.err.println("rank 0 aborts the job: " + reason);
        Runtime.getRuntime().halt(status);
    }

    @Override
    public void close() {}
}
