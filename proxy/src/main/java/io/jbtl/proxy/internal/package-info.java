/** The proxy's parameters and timeouts. */
package io.jbtl.proxy.internal;
