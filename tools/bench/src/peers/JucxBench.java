import java.io.BufferedReader;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.openucx.jucx.ucp.UcpContext;
import org.openucx.jucx.ucp.UcpEndpoint;
import org.openucx.jucx.ucp.UcpEndpointParams;
import org.openucx.jucx.ucp.UcpParams;
import org.openucx.jucx.ucp.UcpRequest;
import org.openucx.jucx.ucp.UcpWorker;
import org.openucx.jucx.ucp.UcpWorkerParams;

/**
 * The tagged latency, rate and bandwidth of {@code jbtl bench --level mpi}, on UCX's own Java binding, which takes only
 * native buffers. The arguments are the rank, the test, and the folder of {@code io.jbtl.bench.harness.TurnServer}.
 */
final class JucxBench {
    private static final int DATA = 1;
    private static final int SIGNAL = 2;
    private static final int WINDOW = 64;

    private final UcpWorker worker =
            new UcpContext(new UcpParams().requestTagFeature()).newWorker(new UcpWorkerParams());
    private final UcpRequest[] requests = new UcpRequest[WINDOW];
    private UcpEndpoint peer;
    private boolean leads;
    private boolean pingPong;
    private MemorySegment outgoing;
    private MemorySegment incoming;
    private long size = -1;

    void main(String[] args) throws Exception {
        leads = args[0].equals("0");
        pingPong = args[1].equals("latency");
        Path folder = Path.of(args[2]);
        connect(folder.resolve("address" + args[0]), folder.resolve(leads ? "address1" : "address0"));
        try (BufferedReader orders = Files.newBufferedReader(folder.resolve(args[0]))) {
            for (String order; (order = orders.readLine()) != null; ) {
                String[] words = order.split(" ", 0);
                allocate(Integer.parseInt(words[0]));
                int count = Integer.parseInt(words[1]);
                slice(count / 8 + 1);
                long nanos = slice(count);
                if (leads) {
                    System.out.println("turn " + nanos + " " + (long) count * (pingPong ? 2 : WINDOW) + " null");
                }
            }
        }
    }

    private void connect(Path mine, Path theirs) throws Exception {
        Path draft = Path.of(mine + ".draft");
        ByteBuffer address = worker.getAddress();
        byte[] bytes = new byte[address.remaining()];
        address.get(bytes);
        Files.move(Files.write(draft, bytes), mine);
        for (int waited = 0; waited < 3000 && !Files.exists(theirs); waited++) {
            Thread.sleep(10);
        }
        bytes = Files.readAllBytes(theirs);
        address = ByteBuffer.allocateDirect(bytes.length).put(bytes).flip();
        peer = worker.newEndpoint(new UcpEndpointParams().setUcpAddress(address));
    }

    private void allocate(int wanted) {
        if (wanted != size) {
            size = wanted;
            outgoing = MemorySegment.ofBuffer(ByteBuffer.allocateDirect(wanted)).fill((byte) 0x5A);
            incoming = MemorySegment.ofBuffer(ByteBuffer.allocateDirect(wanted));
        }
    }

    private long slice(int count) throws Exception {
        barrier();
        long start = System.nanoTime();
        for (int i = 0; i < count; i++) {
            if (pingPong) {
                roundTrip();
            } else {
                window();
            }
        }
        long nanos = System.nanoTime() - start;
        barrier();
        if ((pingPong || !leads) && incoming.mismatch(outgoing) >= 0) {
            throw new IllegalStateException("a message arrived wrong");
        }
        incoming.fill((byte) 0);
        return nanos;
    }

    private void roundTrip() throws Exception {
        if (leads) {
            worker.progressRequest(send(DATA, size));
        }
        worker.progressRequest(receive(DATA, size));
        if (!leads) {
            worker.progressRequest(send(DATA, size));
        }
    }

    private void window() throws Exception {
        for (int i = 0; i < WINDOW; i++) {
            requests[i] = leads ? send(DATA, size) : receive(DATA, size);
        }
        for (UcpRequest request : requests) {
            worker.progressRequest(request);
        }
        worker.progressRequest(leads ? receive(SIGNAL, 0) : send(SIGNAL, 0));
    }

    private void barrier() throws Exception {
        worker.progressRequest(send(SIGNAL, 0));
        worker.progressRequest(receive(SIGNAL, 0));
    }

    private UcpRequest send(int tag, long length) {
        return peer.sendTaggedNonBlocking(outgoing.address(), length, tag, null);
    }

    private UcpRequest receive(int tag, long length) {
        return worker.recvTaggedNonBlocking(incoming.address(), length, tag, -1, null);
    }
}
