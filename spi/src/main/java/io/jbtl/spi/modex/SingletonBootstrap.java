package io.jbtl.spi.modex;

import io.jbtl.spi.provider.Bootstrap;
import io.jbtl.spi.provider.Modex;
import java.time.Duration;

/** The bootstrap of a process that no launcher started: a job of one rank. */
public final class SingletonBootstrap implements Bootstrap {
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
        System.out.flush();
        // An exit status has eight bits, and a failure must not become 0.
        Runtime.getRuntime().halt(status != 0 && (status & 0xff) == 0 ? 1 : status & 0xff);
    }

    @Override
    public void close() {}
}
