/** Finding services, and the name that a user may have meant, for jbtl's own modules. */
package io.jbtl.params.service;
