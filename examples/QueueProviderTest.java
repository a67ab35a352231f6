import io.jbtl.spi.Route;
import io.jbtl.tck.LocalJob;
import io.jbtl.tck.ProviderFactory;
import io.jbtl.tck.ProviderKit;

/** Holds QueueProvider to every rule of the kit. */
class QueueProviderTest extends ProviderKit {
    QueueProviderTest() {
        super(new ProviderFactory() {
            @Override
            public LocalJob job(int ranks) {
                return LocalJob.of(ranks).component(new QueueProvider());
            }

            @Override
            public String contextCountParameter() {
                return QueueProvider.CONTEXTS.name();
            }

            @Override
            public boolean isUnderTest(Route route) {
                return route.domain().equals("queue");
            }
        });
    }
}
