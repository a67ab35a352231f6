/** A rank's private folder of mapped files, for rings and regions. */
package io.jbtl.btl.nio.shm;
