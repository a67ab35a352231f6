package io.jbtl.uct;

/**
 * A transport on one device, which an iface can be opened on.
 *
 * @param deviceType one of {@code Uct.DEVICE_TYPE_*}
 */
public record UctTl(String name, String device, int deviceType) {}
