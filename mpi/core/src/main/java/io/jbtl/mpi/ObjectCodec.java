package io.jbtl.mpi;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** Turns objects into bytes and back, in place of Java's serialisation. Each thread that uses its {@link TeamObjects} calls it. The streams are valid during a call. */
public interface ObjectCodec {
    /** Writes one object, which is not null. */
    void write(Object value, OutputStream out) throws IOException;

    /** Reads what {@link #write} wrote. The stream ends after it. */
    Object read(InputStream in) throws IOException, ClassNotFoundException;
}
