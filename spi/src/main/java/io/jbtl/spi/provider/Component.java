package io.jbtl.spi.provider;

import io.jbtl.params.Params;
import java.util.Optional;

/** A family of transports, found by {@link java.util.ServiceLoader}. Any thread may call it. */
public interface Component {
    /** Returns the name by which the parameter {@code btl} selects this component. */
    String name();

    /**
     * The discovery phase: looks at the machine and registers parameters, but builds no module.
     *
     * @throws io.jbtl.spi.BtlException if the component cannot work here; the others are still tried
     */
    Provider discover(Params params, Job job);

    /**
     * Returns whether this component stands by. It is then opened only on a rank where the parameter {@code btl} admits no
     * other that is installed, and beside the others in a job whose ranks are not all alike on one machine.
     */
    default boolean isFallback() {
        return false;
    }

    /** Returns the setting, if there is one, that allows this component alone in a job: one that demands encryption, for example. */
    default Optional<String> rulesOutOthers(Params params, Job job) {
        return Optional.empty();
    }

    /**
     * Returns whether this component reaches only the ranks of this JVM. It is then opened where the JVM has several ranks, where the
     * program runs a job of one on a thread of its own, or where the parameter {@code btl} names it. If it is opened and the JVM has all
     * ranks of the job, no other component is.
     */
    default boolean staysInJvm() {
        return false;
    }
}
