/** The layer's own parameters. */
package io.jbtl.spi.internal;
