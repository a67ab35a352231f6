/** The in-memory provider's parameters. */
package io.jbtl.tck.internal;
