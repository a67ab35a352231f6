package io.jbtl.bootstrap.pmix;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jbtl.spi.BtlException;
import java.util.List;
import org.junit.jupiter.api.Test;

class PmixLocalityTest {
    @Test
    void everyMachineSeesTheSameNodesWhateverItCallsItself() {
        assertThat(PmixLocality.of(5, "0,3", List.of("a.example", "b", "c", "a", "b")::get))
                .containsExactly(0, 1, 2, 0, 1)
                .isEqualTo(PmixLocality.of(5, "4,1", List.of("a", "b", "c", "a", "b.example")::get));
    }

    @Test
    void aListThatIsNotOfRanksIsRefused() {
        for (String list : List.of("", "0,2", "-1", "0-1", "99999999999")) {
            assertThatThrownBy(() -> PmixLocality.of(2, list, _ -> "a")).isInstanceOf(BtlException.class);
        }
    }
}
