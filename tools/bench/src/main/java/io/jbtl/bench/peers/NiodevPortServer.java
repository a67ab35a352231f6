package io.jbtl.bench.peers;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/**
 * Stands in for MPJ Express's mpjrun, so that its socket device can run with no daemon: {@code NiodevPortServer PORT
 * RANKS}. Each rank sends a greeting, its two ports and its rank, and is told those of all.
 */
final class NiodevPortServer {
    private static final int TIMEOUT_MILLIS = 60_000;

    private NiodevPortServer() {}

    public static void main(String[] args) throws IOException {
        Socket[] ranks = new Socket[Integer.parseInt(args[1])];
        String[] addresses = new String[ranks.length];
        InetAddress loopback = InetAddress.ofLiteral("127.0.0.1");
        try (var listener = new ServerSocket(Integer.parseInt(args[0]), ranks.length, loopback)) {
            listener.setSoTimeout(TIMEOUT_MILLIS);
            for (int i = 0; i < ranks.length; i++) {
                ranks[i] = listener.accept();
                ranks[i].setSoTimeout(TIMEOUT_MILLIS);
                var in = new DataInputStream(ranks[i].getInputStream());
                var _ = in.readUTF();
                int writePort = in.readInt();
                int readPort = in.readInt();
                int rank = in.readInt();
                addresses[rank] = loopback.getHostAddress() + "@" + readPort + "@" + writePort + "@" + rank;
            }
        }
        for (Socket rank : ranks) {
            try (rank) {
                new DataOutputStream(rank.getOutputStream())
                        .writeUTF("#Peer Information;" + String.join(";", addresses));
            }
        }
    }
}
