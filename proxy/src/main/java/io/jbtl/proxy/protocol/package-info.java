/** What proxies send each other. Start at {@link io.jbtl.proxy.protocol.ProxyProtocol}. */
package io.jbtl.proxy.protocol;
