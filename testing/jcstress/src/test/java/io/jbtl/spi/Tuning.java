package io.jbtl.spi;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/** Reaches a private counter, so that a race starts in a state that would take thousands of steps to get to. */
final class Tuning {
    private Tuning() {}

    static VarHandle counter(Class<?> type, String name) {
        try {
            return MethodHandles.privateLookupIn(type, MethodHandles.lookup()).findVarHandle(type, name, int.class);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(type + " has no counter " + name, e);
        }
    }
}
