package io.jbtl.btl.uct;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jbtl.btl.uct.RankCard.Offer;
import io.jbtl.btl.uct.RankCard.Tl;
import io.jbtl.conn.Address;
import io.jbtl.conn.Place;
import io.jbtl.conn.Station;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.provider.Limits;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RankCardTest {
    private static final Offer VERBS = new Offer(
            new Tl("mlx5_0", "ud_verbs", false),
            List.of(new Tl("mlx5_0", "rc_verbs", true)),
            new Limits(512, 64, 900, 992),
            false);
    private static final RankCard CARD = new RankCard(
            new Station(
                    9,
                    new Place("home", 12),
                    List.of(new Station.Door("tcp", "tcp", true, new Address(new byte[6], new byte[2])))),
            List.of(VERBS),
            List.of(new Tl("cma", "cma", false)));

    @Test
    void survivesTheWire() {
        assertThat(RankCard.decode(1, CARD.encode())).usingRecursiveComparison().isEqualTo(CARD);
    }

    @Test
    void anotherVersionIsNamed() {
        byte[] bytes = CARD.encode();
        bytes[3] = 2;
        assertThatThrownBy(() -> RankCard.decode(4, bytes)).hasMessageContainingAll("rank 4", "version 2");
    }

    @Test
    void aLinkTakesTheLowerOfEachLimit() {
        Offer other = new Offer(VERBS.am(), List.of(), new Limits(256, 128, 4000, 300), true);
        assertThat(VERBS.limitsWith(other)).isEqualTo(new Limits(256, 64, 900, 300));
    }

    @Test
    void damageGivesOnlyOurOwnError() {
        Random random = new Random(3);
        int refused = 0;
        for (int round = 0; round < 20_000; round++) {
            byte[] whole = CARD.encode();
            byte[] bytes = random.nextInt(4) == 0 ? Arrays.copyOf(whole, 1 + random.nextInt(2 * whole.length)) : whole;
            bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
            try {
                assertThat(RankCard.decode(1, bytes).encode().length).isLessThan(3 * bytes.length);
            } catch (BtlException e) {
                assertThat(e).hasMessageContaining("rank 1");
                refused++;
            }
        }
        assertThat(refused).isBetween(5_000, 19_999);
    }
}
