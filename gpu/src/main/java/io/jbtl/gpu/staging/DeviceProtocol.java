package io.jbtl.gpu.staging;

/**
 * What a proxy says to one whose device memory it writes. Each number has 8 bytes. A request is a ring's channel, and above
 * its 16 bits the number of the command.
 *
 * <pre>
 * tag      header        payload
 * WRITE    the region    offset | bytes
 * CONFIRM  the request   region                    asks whether the writes so far are in the region
 * ADD      the request   region | offset | addend
 * ANSWER   the request   1 or 0                    for success or failure
 * </pre>
 */
public final class DeviceProtocol {
    public static final int WRITE = 210;
    public static final int CONFIRM = 211;
    public static final int ADD = 212;
    public static final int ANSWER = 213;

    public static final int ADD_BYTES = 3 * Long.BYTES;

    private DeviceProtocol() {}

    public static long request(int channel, long command) {
        return command << Short.SIZE | channel;
    }

    public static int channelOf(long request) {
        return (int) (request & 0xffff);
    }
}
