/** What ranks exchange before any transport is up. Start at {@link io.jbtl.spi.modex.ModexEntry}. */
package io.jbtl.spi.modex;
