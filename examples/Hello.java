import static java.nio.charset.StandardCharsets.UTF_8;

import io.jbtl.spi.Btl;
import io.jbtl.spi.Context;
import io.jbtl.spi.Route;
import java.util.BitSet;

/** Every rank greets every rank, itself included: {@code jbtl run -n 4 examples/Hello.java}. */
public final class Hello {
    private static final int GREETING = 1;

    public static void main(String[] args) {
        try (Btl btl = Btl.open()) {
            Context context = btl.context(0);
            BitSet heard = new BitSet();

            // Handlers run inside progress, on this thread. A fragment is valid until its handler returns.
            context.onReceive(GREETING, fragment -> {
                String text = new String(fragment.toByteArray(), UTF_8);
                if (!text.equals(greeting(fragment.source(), btl.rank())) || heard.get(fragment.source())) {
                    throw new IllegalStateException("unexpected message: " + text);
                }
                heard.set(fragment.source());
            });

            for (int peer = 0; peer < btl.size(); peer++) {
                byte[] data = greeting(btl.rank(), peer).getBytes(UTF_8);
                context.endpoint(peer).send(GREETING, /* header= */ 0, data, 0, data.length);
            }
            while (heard.cardinality() < btl.size()) {
                context.progressOrIdle();
            }

            int next = (btl.rank() + 1) % btl.size();
            Route route = context.endpoint(next).route();
            // In one piece, since mpirun and srun pass output on as it comes.
            System.out.println("Hello from rank %d of %d: heard from every rank, and reached rank %d over %s"
                    .formatted(btl.rank(), btl.size(), next, route));
        }
    }

    private static String greeting(int from, int to) {
        return "hello, " + to + ", from " + from;
    }
}
