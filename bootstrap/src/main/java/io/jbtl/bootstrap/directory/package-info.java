/**
 * The bootstrap of {@code jbtl run} and of users' own launchers: ranks exchange files in a folder. Start with {@link
 * JobDirectory}, which lists the files.
 */
package io.jbtl.bootstrap.directory;
