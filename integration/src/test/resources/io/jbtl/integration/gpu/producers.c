/* The native threads of NativeProducersTest and DeviceMemoryTest. */
#include "jbtl_device.h"
#include <pthread.h>

/* Posts one command and waits for it. The arguments are the fields of jbtl_command, from the opcode on. */
long run(const jbtl_view *view, const long *a) {
    jbtl_command command = jbtl_put_signal(
        jbtl_at((uint32_t)a[1], (uint64_t)a[2]), jbtl_at((uint32_t)a[3], (uint64_t)a[4]), (uint64_t)a[5],
        jbtl_at((uint32_t)a[6], (uint64_t)a[7]), (uint64_t)a[8]);
    command.opcode = (uint32_t)a[0];
    jbtl_ticket ticket;
    jbtl_status status = jbtl_post(view, command, &ticket);
    return status == JBTL_OK ? jbtl_wait(ticket) : status;
}

long direct(const jbtl_view *view, const long *a) { return (long)jbtl_direct(view, (uint32_t)a[0]); }

long wait_counter(const jbtl_view *view, const long *a) {
    return jbtl_wait_counter(view, jbtl_at((uint32_t)a[0], 0), (uint64_t)a[1], (uint32_t)a[2]);
}

/* Adds 1 to entry a[0] with no wait, a[1] times or until that is refused. Returns how many went, times 100, plus the status. */
long flood(const jbtl_view *view, const long *a) {
    jbtl_status status = JBTL_OK;
    long posted = 0;
    while (posted < a[1] && (status = jbtl_try_post(view, jbtl_add(jbtl_at((uint32_t)a[0], 0), 1), NULL)) == JBTL_OK) {
        posted++;
    }
    return posted * 100 + status;
}

/* Takes a ticket of the ring to entry a[0], and never posts its command. */
long abandon(const jbtl_view *view, const long *a) { return (long)jbtl_increment_(&jbtl_entry_of(view, (uint32_t)a[0])->ring->tail); }

/* Fills the commands of the ring to entry a[0] with a[1] commands of noise, from the seed a[2]. Returns how many failed. */
long scribble(const jbtl_view *view, const long *a) {
    jbtl_ring *ring = jbtl_entry_of(view, (uint32_t)a[0])->ring;
    uint64_t noise = (uint64_t)a[2], w[9];
    long failed = 0;
    for (long i = 0; i < a[1]; i++) {
        for (int k = 0; k < 9; k++) {
            noise = noise * 6364136223846793005u + 1442695040888963407u;
            w[k] = noise >> 61 == 0 ? noise * noise : noise >> 61 == 1 ? UINT64_MAX - (noise >> 40) % 64 : (noise >> 40) % (k < 4 ? 5 : 64) * (k < 4 ? 1 : 8);
        }
        jbtl_command command = {0, 0, (uint32_t)w[0], (uint16_t)w[1], (uint16_t)w[2], (uint16_t)w[3], 0, w[4], w[5], w[6], w[7], w[8]};
        jbtl_ticket ticket = {ring, jbtl_increment_(&ring->tail)};
        jbtl_publish_(view, &command, ticket, NULL);
        failed += jbtl_wait(ticket) != JBTL_OK;
    }
    return failed;
}

enum { OUT, IN, COUNTS, PEER_IN, PEER_COUNTS };
enum { THREADS = 2, GROUPS = 8, GROUP = 8, ROUND = GROUPS * GROUP };

typedef struct {
    const jbtl_view *view;
    uint64_t thread, rounds, result;
} streamer;

/*
 * Each round sends groups of words, each group ending in a signal or an addition. The thread checks each of its twin's groups
 * the moment that its counter says so. Rounds take turns at two halves, since the twin is never two rounds ahead.
 */
static uint64_t stream_rounds(const streamer *s) {
    uint64_t *out = jbtl_direct(s->view, OUT), *in = jbtl_direct(s->view, IN);
    jbtl_ticket tickets[ROUND + 1];
    for (uint64_t round = 0; round < s->rounds; round++) {
        uint64_t base = (2 * s->thread + round % 2) * ROUND, posted = 0, status = 0;
        jbtl_place counter = jbtl_at(PEER_COUNTS, 8 * s->thread);
        for (uint64_t i = 0; i < ROUND; i++) {
            jbtl_place from = jbtl_at(OUT, 8 * (base + i)), to = jbtl_at(PEER_IN, 8 * (base + i));
            int signals = i % GROUP == GROUP - 1 && i < ROUND - 1;
            out[base + i] = round << 16 | (base + i + 1);
            status |= jbtl_post(s->view, signals ? jbtl_put_signal(from, to, 8, counter, 1) : jbtl_put(from, to, 8), &tickets[posted++]);
        }
        status |= jbtl_post(s->view, jbtl_add(counter, 1), &tickets[posted++]);
        for (uint64_t i = 0; i < ROUND && status == 0; i++) {
            status = jbtl_wait_counter(s->view, jbtl_at(COUNTS, 8 * s->thread), round * GROUPS + i / GROUP + 1, PEER_IN);
            if (status == 0 && in[base + i] != (round << 16 | (base + i + 1))) {
                return 100; /* a signal before its data */
            }
        }
        while (posted > 0 && status == 0) {
            status = jbtl_wait(tickets[--posted]);
        }
        if (status != 0) {
            return status;
        }
    }
    return 0;
}

static void *stream_thread(void *argument) {
    streamer *s = argument;
    s->result = stream_rounds(s);
    return NULL;
}

/* Posts at least a[0] commands. Returns 0, or what went wrong. */
long stream(const jbtl_view *view, const long *a) {
    pthread_t threads[THREADS];
    streamer streamers[THREADS];
    uint64_t result = 0;
    for (uint64_t t = 0; t < THREADS; t++) {
        streamers[t] = (streamer){view, t, (uint64_t)a[0] / THREADS / ROUND + 1, 0};
        pthread_create(&threads[t], NULL, stream_thread, &streamers[t]);
    }
    for (int t = 0; t < THREADS; t++) {
        pthread_join(threads[t], NULL);
        result |= streamers[t].result;
    }
    return (long)result;
}
