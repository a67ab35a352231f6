package io.jbtl.ring;

import java.util.ArrayList;
import java.util.List;

/** Notes what a reader delivers. */
class RecordingListener implements RingReader.Listener {
    final List<String> received = new ArrayList<>();
    final List<String> damage = new ArrayList<>();
    long deliveredElsewhere;

    /** The tag after which it ends a poll. */
    int lastOfPoll = -1;

    @Override
    public boolean onRecord(int tag, long header, long offset, int length) {
        received.add(tag + " " + header + " " + length);
        return tag != lastOfPoll;
    }

    @Override
    public long deliveredElsewhere() {
        return deliveredElsewhere;
    }

    @Override
    public long answers() {
        return received.size();
    }

    @Override
    public void onIdle() {}

    @Override
    public void onDamage(String why) {
        damage.add(why);
    }
}
