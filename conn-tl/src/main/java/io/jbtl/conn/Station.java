package io.jbtl.conn;

import java.util.List;

/**
 * What a rank publishes about its control plane. Immutable.
 *
 * @param token a random number that every message to the rank must carry, which keeps other jobs out
 * @param doors one for each transport and device that the rank may use
 */
public record Station(long token, Place place, List<Door> doors) {
    /**
     * One of a rank's standing ifaces. Immutable.
     *
     * @param listens whether it takes control messages; if not, it only tells peers whether they reach the device
     */
    public record Door(String domain, String transport, boolean listens, Address address) {
        private static Door read(WireReader in) {
            return new Door(in.text(), in.text(), in.flag(), Address.read(in));
        }

        private void write(WireWriter out) {
            address.write(out.text(domain).text(transport).flag(listens));
        }
    }

    public static Station read(WireReader in) {
        return new Station(in.word(), Place.read(in), in.list(Door::read));
    }

    public void write(WireWriter out) {
        place.write(out.word(token));
        out.list(doors, Door::write);
    }
}
