/**
 * How one link opens and closes: the messages of its two ends, and their state machines, which take time as an argument. Start at {@link io.jbtl.conn.wireup.WireUpHandshake}.
 */
package io.jbtl.conn.wireup;
