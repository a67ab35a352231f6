/** The API of the progress threads. Start at {@link io.jbtl.proxy.Proxy}. */
package io.jbtl.proxy;
