package io.jbtl.btl.uct.rma;

import io.jbtl.discovery.inventory.MdInfo;
import io.jbtl.discovery.params.AtomicFlag;
import io.jbtl.discovery.params.BtlFlag;
import io.jbtl.discovery.plan.ModulePlan;
import io.jbtl.discovery.plan.Plan;
import io.jbtl.discovery.plan.RdmaPlan;
import io.jbtl.uct.UctMd;

/**
 * An open memory domain, and what the plan lets it do with regions.
 *
 * @param direct whether native operations are accesses to a mapping, and not calls of UCT
 */
public record RmaDomain(MdInfo info, UctMd md, RdmaPlan rdma, boolean direct) {
    public static RmaDomain of(ModulePlan module, UctMd md) {
        return new RmaDomain(module.md(), md, module.rdma(), module.md().isSelf() || module.rings() != null);
    }

    public static RmaDomain of(Plan.Lane lane, UctMd md) {
        return new RmaDomain(lane.md(), md, lane.rdma(), lane.md().canMap());
    }

    String name() {
        return info.name();
    }

    boolean hasNativeOperations() {
        return rdma.transport() != null;
    }

    /** Whether its native atomics may mix with the processor's on one word. */
    boolean hasCoherentAtomics() {
        return rdma.has(BtlFlag.ATOMICS) && rdma.atomicFlags().contains(AtomicFlag.GLOBAL);
    }

    /** Whether its atomics do not mix with the processor's, and the user wants them all the same. */
    boolean insistsOnDeviceAtomics() {
        return rdma.has(BtlFlag.ATOMICS) && !hasCoherentAtomics() && !rdma.has(BtlFlag.ATOMIC_AM);
    }

    /** A domain that cannot register, and has no use for keys, reaches any memory. */
    boolean reachesForeignMemory() {
        return info.has(MdInfo.Capability.REG) || (info.rkeySize() == 0 && !info.has(MdInfo.Capability.NEED_MEMH));
    }
}
