/** The layer's own parameters, and the argument checks and random ids that several packages share. */
package io.jbtl.spi.internal;
