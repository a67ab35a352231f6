/** How a site chooses network devices for UCX and Open MPI, which both of jbtl's providers follow. */
package io.jbtl.params.site;
