/* The native producer of SignalBench.java. The view has a source, a counter, the peer's region and the peer's counter. */
#include "jbtl_device.h"

static uint64_t awaited;

/* Rank 0 sends "burst" puts with signal, and rank 1 answers with one; "rounds" times. Returns a jbtl_status. */
long exchange(const jbtl_view *view, long rank, long rounds, long burst) {
    jbtl_command signal = jbtl_put_signal(jbtl_at(0, 0), jbtl_at(2, 0), 8, jbtl_at(3, 0), 1);
    long status = JBTL_OK;
    for (long round = 0; round < rounds && status == JBTL_OK; round++) {
        for (long i = 0; rank == 0 && i < burst; i++) {
            status |= jbtl_post(view, signal, NULL);
        }
        status |= jbtl_wait_counter(view, jbtl_at(1, 0), awaited += rank == 0 ? 1 : (uint64_t)burst, 2);
        status |= rank == 0 ? JBTL_OK : jbtl_post(view, signal, NULL);
    }
    return status;
}
