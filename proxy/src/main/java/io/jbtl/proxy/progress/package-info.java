/** The threads, the order in which they serve their tasks, and the state that they share. Start at {@link io.jbtl.proxy.progress.ProxyThread}. */
package io.jbtl.proxy.progress;
