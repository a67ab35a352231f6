/** The data path: one worker for each context, and its links through rings and streams. */
package io.jbtl.btl.nio.link;
