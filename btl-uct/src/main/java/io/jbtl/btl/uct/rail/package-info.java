/**
 * The further lanes of a link, on other pairs of cards than its messages: how they open, are watched, and are given up.
 */
package io.jbtl.btl.uct.rail;
