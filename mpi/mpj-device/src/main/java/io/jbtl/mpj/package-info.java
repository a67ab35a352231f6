/** Runs programs that were written for MPJ Express, on its stock jar. */
@NullMarked
package io.jbtl.mpj;

import org.jspecify.annotations.NullMarked;
