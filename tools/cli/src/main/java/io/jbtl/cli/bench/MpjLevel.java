package io.jbtl.cli.bench;

import java.lang.reflect.InvocationTargetException;
import java.util.function.IntFunction;

/** The MPJ level. Its code is in the device's jar, since only that is built against MPJ Express. */
final class MpjLevel {
    private static final String SESSION = "io.jbtl.mpj.bench.MpjSession";

    private MpjLevel() {}

    static Session open(Request request) {
        try {
            return Class.forName(SESSION)
                    .asSubclass(Session.class)
                    .getConstructor(Request.class)
                    .newInstance(request);
        } catch (InvocationTargetException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e.getCause());
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("jbtl-mpj-device is missing from the class path", e);
        }
    }

    static Trial trial(Session session, int size) {
        return (Trial) ((IntFunction<?>) session).apply(size);
    }
}
