/** The layer's own parameters, and argument checks that several packages share. */
package io.jbtl.spi.internal;
