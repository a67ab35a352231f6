/** Hands a job on other machines to the launcher that the site has. Start at {@link io.jbtl.cli.cluster.ClusterLauncher}. */
package io.jbtl.cli.cluster;
