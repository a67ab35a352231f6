/**
 * What a rank publishes in the modex, and the entries of its peers. Start at {@link
 * io.jbtl.btl.uct.modex.UctModexEntry}.
 */
package io.jbtl.btl.uct.modex;
