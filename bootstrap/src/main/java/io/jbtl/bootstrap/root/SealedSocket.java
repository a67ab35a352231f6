package io.jbtl.bootstrap.root;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import javax.crypto.Cipher;
import javax.crypto.KDF;
import javax.crypto.SecretKey;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.HKDFParameterSpec;

/**
 * Messages that only holders of the job's secret can read or write. Each side first sends a greeting:
 *
 * <pre>
 * greeting  | "jbtl-root-1" | random:16 |
 * message   | length:4 | kind:1 and body, under AES-GCM | tag:16 |
 * </pre>
 *
 * The key comes from the secret and both random numbers by HKDF, so nothing can be replayed in another connection. A message's nonce is its direction and
 * its number, so none can be dropped, repeated or reflected. One thread may read, and any may write.
 */
final class SealedSocket implements AutoCloseable {
    /** The kinds of messages, by their ordinals. */
    enum Kind {
        /** To the root: the rank and the job's size. */
        HELLO,
        /** To the root: a rank's bytes. From it: each rank's length and bytes. */
        ENTRIES,
        /** To the root: a rank has waited for long enough. From it: the ranks that are missing. */
        TIMEOUT,
        /** From the root: a sentence that says why the job cannot go on. */
        FAILURE,
        /** Either way: an exit status. */
        ABORT
    }

    record Message(Kind kind, ByteBuffer body) {}

    private static final byte[] MAGIC = "jbtl-root-1".getBytes(US_ASCII);
    private static final int RANDOM_BYTES = 16;
    private static final int TAG_BYTES = 16;
    private static final int KEY_BYTES = 32;
    private static final SecureRandom RANDOM = new SecureRandom();

    private final Socket socket;
    private final DataInputStream in;
    private final boolean isRoot;
    private final SecretKey key;
    private long sent;
    private long received;

    /** Exchanges the greetings, and throws {@link ProtocolException} if the other side is something else. */
    SealedSocket(Socket socket, String secret, boolean isRoot) throws IOException {
        this.socket = socket;
        this.isRoot = isRoot;
        socket.setTcpNoDelay(true);
        socket.setKeepAlive(true);
        in = new DataInputStream(socket.getInputStream());
        byte[] mine = new byte[MAGIC.length + RANDOM_BYTES];
        RANDOM.nextBytes(mine);
        System.arraycopy(MAGIC, 0, mine, 0, MAGIC.length);
        socket.getOutputStream().write(mine);
        byte[] theirs = new byte[mine.length];
        for (int i = 0; i < theirs.length; i++) {
            theirs[i] = in.readByte();
            if (i < MAGIC.length && theirs[i] != MAGIC[i]) {
                throw new ProtocolException("what listens there is not rank 0 of this release of jbtl");
            }
        }
        try {
            key = KDF.getInstance("HKDF-SHA256")
                    .deriveKey(
                            "AES",
                            HKDFParameterSpec.ofExtract()
                                    .addIKM(secret.getBytes(UTF_8))
                                    .addSalt(isRoot ? mine : theirs)
                                    .addSalt(isRoot ? theirs : mine)
                                    .thenExpand(MAGIC, KEY_BYTES));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this Java lacks HKDF", e);
        }
    }

    private Cipher cipher(int mode, boolean fromRoot, long number) throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        byte[] nonce =
                ByteBuffer.allocate(12).putInt(fromRoot ? 1 : 0).putLong(number).array();
        cipher.init(mode, key, new GCMParameterSpec(Byte.SIZE * TAG_BYTES, nonce));
        return cipher;
    }

    synchronized void write(Kind kind, byte[] body) throws IOException {
        int length = 1 + body.length + TAG_BYTES;
        ByteBuffer out = ByteBuffer.allocate(Integer.BYTES + length).putInt(length);
        try {
            Cipher cipher = cipher(Cipher.ENCRYPT_MODE, isRoot, sent++);
            cipher.update(
                    ByteBuffer.wrap(
                            new byte[] {(byte) Arrays.asList(Kind.values()).indexOf(kind)}),
                    out);
            cipher.doFinal(ByteBuffer.wrap(body), out);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this Java lacks AES-GCM", e);
        }
        socket.getOutputStream().write(out.array());
    }

    /** Tells the other side that its message was not ours, with bytes that owe nothing to the secret. */
    void refuse() throws IOException {
        socket.getOutputStream().write(new byte[Integer.BYTES]);
    }

    /** Throws {@link ProtocolException} for a message that is too long, or was not written under the secret. */
    Message read(int mostBytes) throws IOException {
        int length = in.readInt();
        try {
            if (length > TAG_BYTES && length - 1 - TAG_BYTES <= mostBytes) {
                byte[] sealed = in.readNBytes(length);
                if (sealed.length < length) {
                    throw new EOFException();
                }
                ByteBuffer plain = ByteBuffer.wrap(
                        cipher(Cipher.DECRYPT_MODE, !isRoot, received++).doFinal(sealed));
                return new Message(Kind.values()[plain.get()], plain);
            }
        } catch (GeneralSecurityException | IndexOutOfBoundsException forged) {
            // One message serves all of these.
        }
        throw new ProtocolException("what listens there has another JBTL_SECRET, and so is of another job");
    }

    @Override
    public void close() {
        try {
            socket.close();
        } catch (IOException e) {
            // Nothing more was to be sent.
        }
    }
}
