package io.jbtl.mpj;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.jbtl.spi.BtlException;
import java.nio.ByteBuffer;
import java.util.Random;
import mpjbuf.Buffer;
import mpjdev.Status;
import org.junit.jupiter.api.Test;

class MpjMessageFormatTest {
    @Test
    void anyBytesAreDecodedWithinTheBufferOrRefused() {
        Random random = new Random(8);
        int refused = 0;
        for (int i = 0; i < 5_000; i++) {
            byte[] bytes = new byte[random.nextInt(48)];
            for (int at = 0; at < bytes.length; at++) {
                bytes[at] = (byte) (random.nextInt(4) > 0 ? 0 : random.nextInt(-8, 40));
            }
            ByteBuffer message = ByteBuffer.wrap(bytes);
            Buffer buffer = new Buffer(24);
            Throwable thrown = catchThrowable(() -> {
                MpjMessageFormat.decode(message, false, buffer);
                MpjMessageFormat.describe(io.jbtl.mpi.Status.create(), message.getLong(0), new Status());
            });
            if (thrown == null) {
                assertThat(buffer.getSize()).isBetween(0, 24);
            } else {
                assertThat(thrown).isInstanceOf(BtlException.class);
                refused++;
            }
        }
        assertThat(refused).isBetween(1, 4_999);
    }

    @Test
    void everyTagComesBack() {
        new Random(9).ints(10_000).forEach(tag -> {
            assertThat(MpjIds.sentTag(tag)).isNotNegative();
            assertThat(MpjIds.receivedTag(MpjIds.sentTag(tag), tag < 0)).isEqualTo(tag);
        });
    }
}
