/**
 * The {@code btl_uct_} parameters and their value types. Start with {@link UctParams}.
 */
package io.jbtl.discovery.params;
