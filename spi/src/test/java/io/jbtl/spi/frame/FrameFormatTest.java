package io.jbtl.spi.frame;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import org.junit.jupiter.api.Test;

class FrameFormatTest {
    private static final FrameFormat FORMAT = new FrameFormat("JT", 3, "the sample", "Send it again");
    private static final byte[] SOUND =
            FORMAT.writer().number(-7).word(-2).flag(true).text("é").finish();

    @Test
    void fieldsComeBackAsWritten() {
        FrameReader in = FORMAT.reader(SOUND);
        assertThat(in.number()).isEqualTo(-7);
        assertThat(in.word()).isEqualTo(-2);
        assertThat(in.flag()).isTrue();
        assertThatThrownBy(in::end).hasMessageContaining("6 bytes follow");
        assertThat(in.text()).isEqualTo("é");
        in.end();
        assertThatThrownBy(in::number).hasMessage("the sample is damaged: it ends early. Send it again");
    }

    @Test
    void everyFlippedBitAndEveryCutIsCaught() {
        for (int bit = 0; bit < SOUND.length * 8; bit++) {
            byte[] bytes = SOUND.clone();
            bytes[bit / 8] ^= (byte) (1 << bit % 8);
            assertThatThrownBy(() -> FORMAT.reader(bytes, 5)).hasMessageContaining("of rank 5 is damaged");
            byte[] cut = Arrays.copyOf(SOUND, bit / 8);
            assertThatThrownBy(() -> FORMAT.reader(cut, 5)).hasMessageContaining("of rank 5 is damaged");
        }
    }

    @Test
    void anotherVersionOrFormatIsNamed() {
        assertThatThrownBy(() -> new FrameFormat("JT", 4, "it", "").reader(SOUND))
                .hasMessageContaining("version 3, and this rank reads 4");
        assertThatThrownBy(() -> new FrameFormat("JU", 3, "it", "").reader(SOUND))
                .hasMessageContaining("not one of jbtl's");
    }

    @Test
    void lengthsAndRangesAreCheckedBeforeAnythingIsAllocated() {
        for (int length : new int[] {-1, 5, Integer.MAX_VALUE}) {
            byte[] frame = FORMAT.writer().number(length).number(0).finish();
            assertThatThrownBy(FORMAT.reader(frame)::bytes).hasMessageContaining("runs past its end");
            assertThatThrownBy(() -> FORMAT.reader(frame).number(0, 4)).hasMessageContaining("outside 0 to 4");
        }
    }
}
