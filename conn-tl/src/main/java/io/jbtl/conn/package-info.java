/**
 * A rank's service thread, which carries control messages and answers for the rank while the application computes. Start at {@link io.jbtl.conn.ControlPlane}; a {@link io.jbtl.conn.ContextMailbox} passes its news to a context.
 */
package io.jbtl.conn;
