package io.jbtl.tck;

import io.jbtl.tck.memory.MemoryComponent;
import java.util.Map;
import org.junit.jupiter.api.Nested;

class MemoryKitTest {
    private static final Map<String, Object> HARSH = Map.of(
            "btl_memory_seed", 7,
            "btl_memory_retry_percent", 40,
            "btl_memory_delay_percent", 10,
            "btl_memory_queue_depth", 2,
            "btl_memory_eager_limit", 32,
            "btl_memory_max_send_size", 200);

    private final MemoryComponent memory = new MemoryComponent();

    @Nested
    class Calm extends ProviderKit {
        Calm() {
            super(new MemoryFactory(memory, Map.of()));
        }
    }

    @Nested
    class Harsh extends ProviderKit {
        Harsh() {
            super(new MemoryFactory(memory, HARSH));
        }
    }

    @Nested
    class Killed extends FailureKit {
        Killed() {
            super(new MemoryFactory(memory, HARSH));
        }

        @Override
        protected void kill(int rank) {
            memory.kill(rank);
        }
    }
}
