package io.jbtl.btl.uct.progress;

import io.jbtl.btl.uct.link.AmRecords;
import io.jbtl.discovery.plan.ModulePlan;
import io.jbtl.spi.provider.Peer;
import io.jbtl.uct.Sleeper;
import io.jbtl.uct.Ucs;
import io.jbtl.uct.Uct;
import io.jbtl.uct.UctIface;
import io.jbtl.uct.UctWorker;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * One priority level of one context, with a UCT worker and ifaces of its own. UCT sets the traffic class for a
 * whole iface, and shared memory has one queue for each, so levels can share neither.
 */
public final class PriorityLevel {
    private final ContextWorker worker;
    private final int number;
    private final Sleeper sleeper;
    private final UctWorker uct = new UctWorker();
    private final Map<List<String>, UctIface> ifaces = new HashMap<>();
    private final List<AmQueueMonitor> queues = new ArrayList<>();
    private boolean allWake = true;

    PriorityLevel(ContextWorker worker, int number, Sleeper sleeper) {
        this.worker = worker;
        this.number = number;
        this.sleeper = sleeper;
    }

    int number() {
        return number;
    }

    /** Returns the level's place in the order of service. */
    int order() {
        return new Peer(0, 0, number).urgency();
    }

    /** Returns an iface, and opens it if this is its first use. */
    public UctIface iface(String domain, String transport, String device) {
        return ifaces.computeIfAbsent(List.of(domain, transport, device), _ -> open(domain, transport, device));
    }

    private UctIface open(String domain, String transport, String device) {
        Map<String, String> settings = new HashMap<>(worker.shared().discovery().ifaceSettings(transport));
        for (ModulePlan module : worker.shared().discovery().plan().modules()) {
            if (module.name().equals(domain)) {
                module.trafficClass().at(number).ifPresent(value -> settings.put("IB_TRAFFIC_CLASS", "" + value));
                module.serviceLevel().at(number).ifPresent(value -> settings.put("IB_SL", "" + value));
            }
        }
        UctIface iface = UctIface.open(
                uct, worker.shared().discovery().md(domain), transport, device, settings, worker::onEndpointError);
        if (iface.attr().has(Uct.IFACE_FLAG_AM_BCOPY)) {
            AmQueueMonitor queue = new AmQueueMonitor(iface, this, worker.amDispatcher());
            iface.setAmHandler(AmRecords.AM_RECORDS, queue);
            iface.setAmHandler(AmRecords.AM_WAKE, (_, _) -> {});
            int fd = iface.eventFd();
            if (fd >= 0) {
                sleeper.add(fd);
                queues.add(queue);
            } else {
                allWake &= domain.equals("self");
            }
        }
        iface.enableProgress();
        return iface;
    }

    int pollUct() {
        return uct.progress();
    }

    /** Asks for a wake-up on the next message, and returns false if one has come already. */
    boolean prepareToSleep() {
        for (int i = 0; i < queues.size(); i++) {
            if (queues.get(i).iface().arm() == Ucs.ERR_BUSY) {
                return false;
            }
        }
        return true;
    }

    /** Returns whether every iface can end a sleep. */
    boolean allWake() {
        return allWake;
    }

    /** A peer has died, perhaps in the middle of a write. */
    public void suspectQueues() {
        queues.forEach(AmQueueMonitor::suspect);
    }

    /** Gives up an iface whose queue is blocked for good, so that later links get a new one. */
    void retire(AmQueueMonitor queue) {
        queues.remove(queue);
        ifaces.values().remove(queue.iface());
        sleeper.remove(queue.iface().eventFd());
        worker.onQueueBlocked(queue.iface());
    }

    /** Returns whether any queue is still under suspicion. */
    boolean checkQueues(long now, boolean progressing) {
        boolean suspected = false;
        for (int i = 0; i < queues.size(); i++) {
            suspected |= progressing ? queues.get(i).check(now) : queues.get(i).isSuspect();
        }
        return suspected;
    }

    void close() {
        uct.close();
    }
}
