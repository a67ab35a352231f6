/**
 * Typed parameters, as Open MPI's MCA has them. Start with {@link io.jbtl.params.Params}, which reads the sources in
 * order of precedence and remembers where each value came from, and {@link io.jbtl.params.Param}, which declares one.
 * The classes named {@code ...Format} read the tuning files.
 */
package io.jbtl.params;
