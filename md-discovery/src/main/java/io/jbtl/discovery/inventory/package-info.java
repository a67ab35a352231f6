/**
 * What UCT offers on a machine, before any parameter is applied: memory domains (MDs), their transports (TLs) and
 * the attributes of their ifaces. Start with {@link Inventory}; {@link LiveResources} asks UCT for it.
 */
package io.jbtl.discovery.inventory;
