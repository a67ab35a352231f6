package io.jbtl.uct;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Maps the argument that UCT passes to a callback back to the open iface that it is for. Any thread may call. */
final class IfaceTable {
    private static volatile @Nullable UctIface[] ifaces = new UctIface[16];

    private IfaceTable() {}

    /** Returns the argument for the error callback. Adding an AM id gives the one for that id's handler. */
    static synchronized long add(UctIface iface) {
        int index = Arrays.asList(ifaces).indexOf(null);
        @Nullable UctIface[] table = ifaces;
        if (index < 0) {
            index = table.length;
            table = Arrays.copyOf(table, 2 * index);
        }
        table[index] = iface;
        ifaces = table;
        return (long) index * Uct.AM_ID_MAX;
    }

    static synchronized void remove(long argument) {
        ifaces[(int) (argument / Uct.AM_ID_MAX)] = null;
    }

    static UctIface get(long argument) {
        // An iface is in the table from before it is opened until after it is closed.
        return Objects.requireNonNull(ifaces[(int) (argument / Uct.AM_ID_MAX)]);
    }
}
