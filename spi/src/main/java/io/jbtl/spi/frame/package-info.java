/**
 * The framing and checksum of every record that ranks exchange outside the data path: modex entries, keys, wire-up
 * messages. Start at {@link io.jbtl.spi.frame.FrameFormat}. Only jbtl's own modules use it.
 */
package io.jbtl.spi.frame;
