package io.jbtl.containers;

/**
 * What the ranks of a node may share besides its network. Shared memory needs both. Any thread may use it.
 */
public enum Namespace {
    /** System V segments and {@code /dev/shm}. */
    IPC,

    /** Process ids, by which posix finds a peer's memory and cma copies from it. */
    PID
}
