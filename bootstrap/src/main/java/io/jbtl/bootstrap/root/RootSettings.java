package io.jbtl.bootstrap.root;

import io.jbtl.spi.BtlException;
import io.jbtl.spi.modex.LaunchVariables;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What the environment says about a job that meets at an address. */
record RootSettings(String host, int port, String secret, int rank, int size) {
    /** The root sends every rank's addresses to every rank. */
    static final int MAX_SIZE = 4096;

    /** Whoever records the traffic can try secrets at leisure. */
    private static final int LEAST_SECRET_CHARS = 16;

    private static final Pattern ADDRESS = Pattern.compile("([\\w.-]+|\\[[\\w:.%]+\\]):([1-9]\\d{0,4})");

    static RootSettings of(Map<String, String> environment) {
        // A value that has come from a file often ends with a line end.
        String root = environment.getOrDefault("JBTL_ROOT", "").strip();
        String secret = environment.getOrDefault("JBTL_SECRET", "").strip();
        var launch = new LaunchVariables(environment);
        Matcher address = ADDRESS.matcher(root);
        if (!address.matches() || Integer.parseInt(address.group(2)) > 0xffff) {
            throw new BtlException("JBTL_ROOT must be the HOST:PORT at which rank 0 is to listen, not '" + root + "'.");
        } else if (secret.length() < LEAST_SECRET_CHARS) {
            throw new BtlException("JBTL_ROOT is set, so JBTL_SECRET must hold a secret of at least "
                    + LEAST_SECRET_CHARS + " characters, the same on all ranks. 'openssl rand -hex 16' makes one.");
        } else if (launch.size() < 1 || launch.size() > MAX_SIZE) {
            throw new BtlException(
                    "JBTL_ROOT is set, so JBTL_SIZE must be the number of processes, from 1 to " + MAX_SIZE + ".");
        } else if (launch.rank() < 0 || launch.rank() >= launch.size()) {
            throw new BtlException(
                    "JBTL_ROOT is set, so JBTL_RANK must be a number from 0 to " + (launch.size() - 1) + ".");
        }
        return new RootSettings(
                address.group(1), Integer.parseInt(address.group(2)), secret, launch.rank(), launch.size());
    }

    /** Leaves the secret out. */
    @Override
    public String toString() {
        return "JBTL_ROOT=" + host + ":" + port;
    }
}
