/**
 * UCT's objects as Java classes, one for each: {@link io.jbtl.uct.UctComponent}, {@link io.jbtl.uct.UctMd}, {@link
 * io.jbtl.uct.UctIface}, {@link io.jbtl.uct.UctEp} and so on. Start with {@link io.jbtl.uct.Ucx}, which loads the
 * libraries. {@code UctAbi} holds every C layout, and {@code Native} makes every downcall.
 */
package io.jbtl.uct;
