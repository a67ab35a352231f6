/** Tests with many ranks. Start at {@link io.jbtl.junit.MpiTest}. */
@NullMarked
package io.jbtl.junit;

import org.jspecify.annotations.NullMarked;
