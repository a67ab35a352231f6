package io.jbtl.proxy;

import io.jbtl.proxy.command.FlushCommand;
import io.jbtl.proxy.command.ProxyCommand;
import io.jbtl.proxy.command.RegionCommands;
import io.jbtl.proxy.command.SendCommand;
import io.jbtl.proxy.internal.ProxyParams;
import io.jbtl.spi.Endpoint;
import io.jbtl.spi.RemoteRegion;
import io.jbtl.spi.Route;
import java.time.Duration;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The way from one channel to one rank, at one priority level. Its commands take effect in the order in which they
 * enter its ring. Every call waits while the ring is full; after that the plain forms wait for their command, and the
 * {@code Async} forms return a future, on which anything may be chained.
 *
 * <p>Any number of threads may call it. A message is copied, so its array is the caller's again when the call ends. The
 * buffer of a put or get is the proxy's until the call ends or its future is done, however that comes about:
 *
 * <ul>
 *   <li>A call that throws {@link InterruptedException} or {@link WaitTimeoutException} had no effect.
 *   <li>A command that the transport has begun cannot be stopped. Its call waits for the end, and returns with the
 *       thread's interrupt status set; {@code cancel} returns false, and {@code orTimeout} does nothing.
 * </ul>
 *
 * <p>Once the peer has failed or closed, calls and futures end with {@link io.jbtl.spi.PeerException}.
 */
public final class ProxyEndpoint {
    private final CommandSubmitter submitter;
    private final RegionIndex regions;

    ProxyEndpoint(CommandSubmitter submitter, RegionIndex regions) {
        this.submitter = submitter;
        this.regions = regions;
    }

    /** Returns the peer's rank. */
    public int rank() {
        return submitter.sender().address().rank();
    }

    /** Returns the priority level, or {@link Endpoint#NO_LEVEL}. */
    public int level() {
        return submitter.sender().address().level();
    }

    /** Returns a view of the same ring, whose calls wait for at most {@code timeout}. Futures are not affected. */
    public ProxyEndpoint withTimeout(Duration timeout) {
        return new ProxyEndpoint(submitter.within(timeout), regions);
    }

    /** Returns what carries the messages, once the commands before this call are posted. */
    public Route route() throws InterruptedException {
        return submitter.query(Endpoint::route);
    }

    /**
     * Sends a message of up to the peer's {@code proxy_queue_size}, and returns once it is in the ring. If it cannot be
     * sent after that, later calls and {@link Proxy#close} throw.
     */
    public void send(long header, byte[] data, int offset, int length) throws InterruptedException {
        boolean checkable =
                length <= ProxyParams.MIN_QUEUE_SIZE || submitter.sender().knowsPeer();
        ProxyCommand command = message(header, data, offset, length);
        if (checkable) {
            submitter.queue(command);
        } else {
            submitter.run(command); // It may yet turn out too long, which only its caller should hear.
        }
    }

    /** As {@link #send}, with a future that completes when the transport has accepted the message. */
    public CompletableFuture<@Nullable Void> sendAsync(long header, byte[] data, int offset, int length)
            throws InterruptedException {
        return submitter.start(message(header, data, offset, length));
    }

    private ProxyCommand message(long header, byte[] data, int offset, int length) {
        Objects.checkFromIndexSize(offset, length, data.length);
        submitter.sender().checkLength(length);
        return new SendCommand(header, Arrays.copyOfRange(data, offset, offset + length));
    }

    /**
     * Returns the peer's region that a key names. The key is the caller's again when this returns.
     *
     * @throws io.jbtl.spi.BtlException if the key is damaged. If it is revoked, the result's commands say so
     */
    public ProxyRemoteRegion unpack(byte[] key) throws InterruptedException {
        RemoteRegion remote = submitter.query(endpoint -> endpoint.unpack(key));
        RegionCommands uses =
                new RegionCommands(regions.state(), "region of " + remote.size() + " bytes at rank " + rank());
        return new ProxyRemoteRegion(submitter, regions, remote, uses);
    }

    /** Waits until every earlier put and atomic has taken effect, and the transport has every earlier message. */
    public void flush() throws InterruptedException {
        submitter.run(new FlushCommand());
    }

    /** As {@link #flush}, with a future. */
    public CompletableFuture<@Nullable Void> flushAsync() throws InterruptedException {
        return submitter.start(new FlushCommand());
    }

    @Override
    public String toString() {
        return "proxy endpoint to " + submitter.sender().address();
    }
}
