package io.jbtl.btl.uct.modex;

import io.jbtl.spi.frame.FrameReader;
import io.jbtl.spi.frame.FrameWriter;
import java.util.Arrays;

/** Where to connect: a device, and an iface or an endpoint on it. Only UCT knows what the bytes mean. Immutable. */
public final class UctAddress {
    private final byte[] device;
    private final byte[] within;

    /** Keeps the arrays. */
    public UctAddress(byte[] device, byte[] within) {
        this.device = device;
        this.within = within;
    }

    public static UctAddress read(FrameReader in) {
        return new UctAddress(in.bytes(), in.bytes());
    }

    public void write(FrameWriter out) {
        out.bytes(device).bytes(within);
    }

    public byte[] device() {
        return device.clone();
    }

    public byte[] within() {
        return within.clone();
    }

    /** Counts the leading bits that two device addresses share: those on one network tend to share the most. */
    public int commonPrefixBits(UctAddress other) {
        int at = Arrays.mismatch(device, other.device);
        if (at < 0 || at == Math.min(device.length, other.device.length)) {
            return Math.min(device.length, other.device.length) * Byte.SIZE;
        }
        return at * Byte.SIZE + Integer.numberOfLeadingZeros((device[at] ^ other.device[at]) << 24);
    }
}
