package io.jbtl.spi;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32;

/**
 * What one rank publishes in the modex. Numbers are big-endian.
 *
 * <pre>
 * | "JBTL" | version:4 | contexts:4 | warnings:4 | hash:4 ... | components:4 |
 * | name length:4 | name | address length:4 | address | ... | CRC-32 of all before:4 |
 * </pre>
 *
 * @param contexts how many contexts the rank has
 * @param warnings the hashes of its warnings about parameters, so that other ranks need not repeat them
 * @param addresses each component's address, by its name
 */
record Card(int contexts, List<Integer> warnings, Map<String, byte[]> addresses) {
    static final int MAX_CONTEXTS = 1 << 15;

    private static final int MAGIC = 0x4A42544C;
    private static final int VERSION = 1;
    private static final int FIXED_BYTES = 24;

    byte[] encode() {
        int size = FIXED_BYTES + 4 * warnings.size();
        for (var entry : addresses.entrySet()) {
            size += 8 + entry.getKey().getBytes(StandardCharsets.UTF_8).length + entry.getValue().length;
        }
        ByteBuffer out = ByteBuffer.allocate(size).putInt(MAGIC).putInt(VERSION).putInt(contexts);
        out.putInt(warnings.size());
        warnings.forEach(out::putInt);
        out.putInt(addresses.size());
        for (var entry : addresses.entrySet()) {
            byte[] name = entry.getKey().getBytes(StandardCharsets.UTF_8);
            out.putInt(name.length).put(name).putInt(entry.getValue().length).put(entry.getValue());
        }
        return out.putInt(checksum(out.array())).array();
    }

    static Card decode(int rank, byte[] bytes) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        if (bytes.length < FIXED_BYTES || in.getInt() != MAGIC) {
            throw damaged(rank, "it is not one of jbtl's");
        }
        if (in.getInt(bytes.length - 4) != checksum(bytes)) {
            throw damaged(rank, "its checksum is wrong");
        }
        int version = in.getInt();
        if (version != VERSION) {
            throw new BtlException("rank " + rank + " published a modex of version " + version
                    + ", and this rank reads " + VERSION + ": run the same jbtl on every rank");
        }
        try {
            return decodeBody(rank, in.limit(bytes.length - 4));
        } catch (BufferUnderflowException e) {
            throw damaged(rank, "a length in it runs past its end");
        }
    }

    private static Card decodeBody(int rank, ByteBuffer in) {
        int contexts = in.getInt();
        if (contexts < 1 || contexts > MAX_CONTEXTS) {
            throw damaged(rank, "it claims " + contexts + " contexts");
        }
        List<Integer> warnings = new ArrayList<>();
        for (int left = count(in); left > 0; left--) {
            warnings.add(in.getInt());
        }
        Map<String, byte[]> addresses = new LinkedHashMap<>();
        for (int left = count(in); left > 0; left--) {
            addresses.put(new String(block(in), StandardCharsets.UTF_8), block(in));
        }
        return new Card(contexts, warnings, addresses);
    }

    private static byte[] block(ByteBuffer in) {
        byte[] bytes = new byte[count(in)];
        in.get(bytes);
        return bytes;
    }

    private static int count(ByteBuffer in) {
        int count = in.getInt();
        if (count < 0 || count > in.remaining()) {
            throw new BufferUnderflowException();
        }
        return count;
    }

    private static int checksum(byte[] bytes) {
        CRC32 crc = new CRC32();
        crc.update(bytes, 0, bytes.length - 4);
        return (int) crc.getValue();
    }

    private static BtlException damaged(int rank, String why) {
        return new BtlException(
                "the modex of rank " + rank + " is damaged: " + why + ". Check the launcher and the job directory");
    }
}
