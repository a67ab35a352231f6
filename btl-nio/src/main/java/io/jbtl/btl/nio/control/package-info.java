/** The service thread's side: listening, dialling, and the control plane's datagrams. */
package io.jbtl.btl.nio.control;
