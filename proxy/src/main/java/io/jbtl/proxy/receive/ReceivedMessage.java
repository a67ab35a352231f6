package io.jbtl.proxy.receive;

/** A whole message in a receive queue, with the stream that gets its credit back when a reader takes it. */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
public record ReceivedMessage(InboundStream stream, int source, int level, long header, byte[] data) {}
