package io.jbtl.containers;

import com.github.dockerjava.api.model.HostConfig;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.Network;

/** An idle container that holds a node's namespaces. If a rank held them, its death would kill its neighbours. */
final class NodeContainer implements AutoCloseable {
    /** Docker's 64 MiB is soon used up by shared-memory transports. Only what is touched takes memory. */
    static final long SHM_BYTES = 4L << 30;

    private final GenericContainer<?> holder;
    private final Network jobNetwork;
    private final @Nullable Network sideNetwork;

    NodeContainer(int number, ContainerImage image, Network jobNetwork, boolean withSideNetwork) {
        this.jobNetwork = jobNetwork;
        this.sideNetwork = withSideNetwork ? closedNetwork() : null;
        this.holder = image.container(
                List.of("sleep", "infinity"),
                List.of(),
                host -> host.withIpcMode("shareable").withShmSize(SHM_BYTES));
        holder.withNetwork(sideNetwork != null ? sideNetwork : jobNetwork);
        holder.withNetworkAliases("node" + number);
        holder.withCreateContainerCmdModifier(create -> create.withHostName("node" + number));
    }

    /** A network with no way out, since a test may name UCX's tcp, which lets whoever reaches its port write to a rank's memory. */
    static Network closedNetwork() {
        return Network.builder()
                .createNetworkCmdModifier(create -> create.withInternal(true))
                .build();
    }

    void start() {
        holder.start();
        if (sideNetwork != null) {
            holder.getDockerClient()
                    .connectToNetworkCmd()
                    .withContainerId(holder.getContainerId())
                    .withNetworkId(jobNetwork.getId())
                    .exec();
        }
    }

    /** Puts a rank's container on this node. */
    void admit(HostConfig rank, Set<Namespace> shared) {
        String mode = "container:" + holder.getContainerId();
        rank.withNetworkMode(mode);
        if (shared.contains(Namespace.IPC)) {
            rank.withIpcMode(mode);
        } else {
            rank.withShmSize(SHM_BYTES);
        }
        if (shared.contains(Namespace.PID)) {
            rank.withPidMode(mode);
        }
    }

    void disconnect() {
        holder.getDockerClient()
                .disconnectFromNetworkCmd()
                .withContainerId(holder.getContainerId())
                .withNetworkId(jobNetwork.getId())
                .exec();
    }

    @Override
    public void close() {
        holder.stop();
        if (sideNetwork != null) {
            sideNetwork.close();
        }
    }
}
