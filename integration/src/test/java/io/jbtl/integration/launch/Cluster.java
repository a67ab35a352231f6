package io.jbtl.integration.launch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.jbtl.integration.harness.Checkout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Real launchers on pretended machines, each of which is a host name of its own. All lie in a network namespace with no route out. */
record Cluster(Path folder) {

    /** Open MPI's daemons do not talk over loopback, so the namespace gets a second device that leads nowhere. */
    private static final String NETWORK = """
            ip link set lo up && ip link add v0 up type veth peer name v1 && ip link set v1 up &&
            ip address add 192.0.2.1/24 dev v0 && echo localhost >/proc/sys/kernel/hostname && exec "$@"
            """;

    static Path home(String variable) {
        assumeTrue(System.getenv(variable) != null, "needs " + variable + ", which scripts/test sets");
        return Path.of(System.getenv(variable));
    }

    private void assumeNamespaces() throws Exception {
        assumeTrue(new Command(folder, "unshare", "--net", "true").run().status() == 0, "needs root, for namespaces");
    }

    /** Runs a command with the launcher of {@code home} first on the PATH, and a stand-in for ssh. */
    private Command with(Path home, Object... words) throws Exception {
        assumeNamespaces();
        return new Command(folder, "unshare", "--net", "--uts", "sh", "-c", NETWORK, "-", List.of(words))
                .env("PATH", home.resolve("bin") + ":" + System.getenv("PATH"))
                .mayBuild();
    }

    Command withOpenMpi(Object... words) throws Exception {
        return with(home("JBTL_TEST_OPENMPI_HOME"), words)
                .env("OMPI_ALLOW_RUN_AS_ROOT", 1)
                .env("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", 1)
                .env("PRTE_MCA_plm_ssh_agent", remoteShell());
    }

    Command withMpich(Object... words) throws Exception {
        return with(home("JBTL_TEST_MPICH_HOME"), words)
                .env("HYDRA_LAUNCHER", "ssh")
                .env("HYDRA_LAUNCHER_EXEC", remoteShell());
    }

    Command withSlurm(Object... words) throws Exception {
        assumeTrue(Files.exists(Path.of("/usr/sbin/slurmd")), "needs slurm-wlm, munge and libpmix-dev");
        assumeNamespaces();
        return new Command(folder, Checkout.ROOT.resolve("scripts/rigs/with-slurm"), List.of(words)).mayBuild();
    }

    private Path remoteShell() throws IOException {
        Path agent = Files.writeString(folder.resolve("agent"), """
                #!/bin/sh
                while case $1 in -*) ;; *) false ;; esac; do shift; done
                exec unshare --uts sh -c 'echo "$0" >/proc/sys/kernel/hostname && eval "$*"' "$@"
                """);
        assertThat(agent.toFile().setExecutable(true)).isTrue();
        return agent;
    }
}
