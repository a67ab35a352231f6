package io.jbtl.btl.uct;

import io.jbtl.conn.ControlPlane;
import io.jbtl.discovery.Discovery;
import io.jbtl.discovery.plan.Plan;
import io.jbtl.spi.provider.Job;

/** What all modules and contexts of one open provider share. Any thread may use it. */
record Site(Job job, Discovery discovery, ControlPlane plane, Directory directory) {
    Plan.Options options() {
        return discovery.plan().options();
    }
}
