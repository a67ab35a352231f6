/**
 * What a transport or a launcher implements.
 *
 * <p>A {@link io.jbtl.spi.provider.Component} discovers a {@link io.jbtl.spi.provider.Provider}, which has one {@link
 * io.jbtl.spi.provider.BtlModule} per way of reaching peers and one {@link io.jbtl.spi.provider.Worker} per context. A
 * worker sends on {@link io.jbtl.spi.provider.Link}s and hands what arrives to {@link io.jbtl.spi.provider.Port}s.
 * The layer checks arguments, limits and threads before a provider sees a call.
 *
 * <p>The layer emulates one-sided operations over any link. A provider that has native ones adds {@link
 * io.jbtl.spi.provider.Memory} at the owner, and {@link io.jbtl.spi.provider.RemoteMemory} with its {@link
 * io.jbtl.spi.provider.Lane} at the holder.
 *
 * <p>Only the layer implements {@link io.jbtl.spi.provider.Inbox}, {@link io.jbtl.spi.provider.Port} and {@link
 * io.jbtl.spi.provider.Transfer}. The other interfaces gain only default methods in later releases.
 */
package io.jbtl.spi.provider;
