/** The receiving side: joining fragments, the receive queues, and returning credit. Start at {@link io.jbtl.proxy.receive.ProxyReceiver}. */
package io.jbtl.proxy.receive;
