package io.jbtl.mpi.pml;

import io.jbtl.spi.Fragment;

/** Takes the fragments of a window, whose members reach it by the key of its team. It runs in a handler. */
public interface WindowHandler {
    void onFragment(Channel from, Fragment fragment);
}
