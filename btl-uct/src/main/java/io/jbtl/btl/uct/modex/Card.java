package io.jbtl.btl.uct.modex;

import io.jbtl.spi.frame.FrameReader;
import io.jbtl.spi.frame.FrameWriter;

/** A device of a memory domain: a port of an adapter, or a network interface. Immutable. */
public record Card(String domain, String device) {
    public static Card read(FrameReader in) {
        return new Card(in.text(), in.text());
    }

    public void write(FrameWriter out) {
        out.text(domain).text(device);
    }

    public boolean is(String otherDomain, String otherDevice) {
        return domain.equals(otherDomain) && device.equals(otherDevice);
    }

    @Override
    public String toString() {
        return device;
    }
}
