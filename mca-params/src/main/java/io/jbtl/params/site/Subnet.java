package io.jbtl.params.site;

import java.math.BigInteger;
import java.net.InetAddress;

/** A range of addresses, written as in {@code 10.1.0.0/16} or {@code fd00::/8}. Immutable. */
public record Subnet(BigInteger network, int addressBits, int hostBits) {
    /** Throws {@link IllegalArgumentException} for anything else. It looks no name up. */
    public static Subnet parse(String text) {
        int slash = text.indexOf('/');
        return of(InetAddress.ofLiteral(text.substring(0, slash)), Integer.parseInt(text.substring(slash + 1)));
    }

    public static Subnet of(InetAddress member, int prefix) {
        byte[] address = member.getAddress();
        int bits = address.length * Byte.SIZE;
        if (prefix < 0 || prefix > bits) {
            throw new IllegalArgumentException("a prefix has 0 to " + bits + " bits");
        }
        return new Subnet(new BigInteger(1, address).shiftRight(bits - prefix), bits, bits - prefix);
    }

    public boolean holds(InetAddress address) {
        byte[] bytes = address.getAddress();
        return bytes.length * Byte.SIZE == addressBits
                && new BigInteger(1, bytes).shiftRight(hostBits).equals(network);
    }
}
