/**
 * The steps of opening and closing a {@link io.jbtl.spi.Btl}, in order. Start at {@link
 * io.jbtl.spi.lifecycle.OpenSequence}.
 */
package io.jbtl.spi.lifecycle;
