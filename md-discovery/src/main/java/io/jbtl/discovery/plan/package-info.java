/**
 * Decides which MDs, TLs and devices to use, and with which limits. It calls no native code, so it is tested on
 * recorded inventories. Start with {@link Planner}, whose result is a {@link Plan}.
 */
package io.jbtl.discovery.plan;
