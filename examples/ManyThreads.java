import io.jbtl.proxy.Channel;
import io.jbtl.proxy.Proxy;
import io.jbtl.proxy.ProxyEndpoint;
import io.jbtl.spi.Btl;
import java.util.concurrent.Executors;

/** Many virtual threads send to the next rank through the proxy: {@code jbtl run -n 2 examples/ManyThreads.java}. */
public final class ManyThreads {
    private static final int THREADS = 10_000;

    public static void main(String[] args) throws InterruptedException {
        try (Btl btl = Btl.open();
                Proxy proxy = Proxy.start(btl);
                var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            Channel channel = proxy.channel(0);
            ProxyEndpoint next = channel.endpoint((btl.rank() + 1) % btl.size());
            byte[] data = new byte[8];
            for (int i = 1; i <= THREADS; i++) {
                long header = i;
                var _ = threads.submit(() -> {
                    next.send(header, data, 0, data.length);
                    return null;
                });
            }

            long sum = 0;
            for (int i = 0; i < THREADS; i++) {
                sum += channel.receive().header();
            }
            System.out.println(
                    "rank %d heard from %d threads, whose numbers add up to %d".formatted(btl.rank(), THREADS, sum));
        }
    }
}
