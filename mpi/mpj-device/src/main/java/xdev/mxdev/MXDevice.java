package xdev.mxdev;

import io.jbtl.mpj.JbtlDevice;
import org.jspecify.annotations.NullMarked;

/**
 * jbtl's device under the name of MPJ Express's device for Myrinet, which it hides by coming first on the class path.
 * MPJ Express forgets its device in each {@code MPI.Finalize}, and makes the next from a fixed list of classes.
 *
 * <p>Any thread may call it. {@link JbtlDevice} says who owns each buffer.
 */
@NullMarked
public final class MXDevice extends JbtlDevice {
    /** For MPJ Express. */
    public MXDevice() {}
}
