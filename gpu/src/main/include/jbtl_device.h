/*
 * Lets CUDA kernels (compute capability 7.0 or later) and C11 threads put data and raise counters at peers, through jbtl's
 * proxy. Java makes a MemoryView and hands over its address(). docs/gpu.md draws the layout, and has the rules.
 *
 * Any number of threads may call every function at once, until the view is closed. A put's source is the proxy's until
 * its command has ended. Under the Apache License 2.0.
 */
#ifndef JBTL_DEVICE_H
#define JBTL_DEVICE_H

#include <sched.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __CUDACC__
#define JBTL_FUNCTION static inline __host__ __device__
#else
#define JBTL_FUNCTION static inline
#endif

#define JBTL_LAYOUT_VERSION 1

typedef enum {
    JBTL_OK = 0,          /* posted or, from a test, in the peer's memory */
    JBTL_PENDING = 1,     /* it has not ended yet */
    JBTL_FULL = 2,        /* the ring has no room: nothing was posted, so try again */
    JBTL_BAD_OPCODE = 3,
    JBTL_BAD_VIEW = 4,    /* the view is closed, or has another layout version than this header */
    JBTL_BAD_INDEX = 5,   /* no such entry, or one of the wrong kind or peer */
    JBTL_BAD_RANGE = 6,   /* an offset or length lies outside its region, or a counter is misaligned */
    JBTL_FAILED = 7,      /* the peer has closed the region, or a driver or transport failed; the log says which */
    JBTL_PEER_GONE = 8,   /* the peer has failed or closed */
    JBTL_CLOSED = 9,      /* the proxy has closed */
    JBTL_FORGOTTEN = 10   /* it has ended, but a later command that failed in its slot has replaced its status */
} jbtl_status;

enum { JBTL_PUT = 1, JBTL_ADD = 2, JBTL_PUT_SIGNAL = 3 };

typedef struct {
    uint64_t sequence; /* the ticket's number + 1, written last */
    uint32_t view;
    uint32_t opcode;
    uint16_t source, target, counter, unused;
    uint64_t source_offset, target_offset, length, counter_offset, addend;
} jbtl_command;

/* After it come depth commands, and then depth words: for each slot, (number + 1) << 8 | status of its last failure. */
typedef struct {
    uint64_t version, depth, unused1[6];
    uint64_t tail, unused2[7]; /* the next ticket's number; only producers write it */
    uint64_t done;             /* every command with a lower number has ended */
    uint64_t state;            /* JBTL_OK, or the status of every command that has not ended by now */
    uint64_t unused3[6];
} jbtl_ring;

typedef struct {
    void *direct;    /* where the producer can reach the region itself, or NULL */
    uint64_t size;   /* in bytes */
    jbtl_ring *ring; /* to the region's owner; NULL in a local entry */
    uint64_t rank;   /* of the owner */
} jbtl_entry;

/* After it come count entries. */
typedef struct {
    uint32_t version, id, count, unused;
} jbtl_view;

/* A place in one of a view's regions. */
typedef struct {
    uint32_t index;
    uint64_t offset;
} jbtl_place;

/* Names a command that was posted. */
typedef struct {
    jbtl_ring *ring;
    uint64_t number;
} jbtl_ticket;

/* Reads a counter, and then sees the data that was put before it was raised. */
JBTL_FUNCTION uint64_t jbtl_load(const uint64_t *word) {
#ifdef __CUDA_ARCH__
    uint64_t value;
    asm volatile("ld.acquire.sys.u64 %0, [%1];" : "=l"(value) : "l"(word) : "memory");
    return value;
#else
    return __atomic_load_n(word, __ATOMIC_ACQUIRE);
#endif
}

JBTL_FUNCTION void jbtl_store_(uint64_t *word, uint64_t value) {
#ifdef __CUDA_ARCH__
    asm volatile("st.release.sys.u64 [%0], %1;" : : "l"(word), "l"(value) : "memory");
#else
    __atomic_store_n(word, value, __ATOMIC_RELEASE);
#endif
}

JBTL_FUNCTION uint64_t jbtl_increment_(uint64_t *word) {
#ifdef __CUDA_ARCH__
    return atomicAdd_system((unsigned long long *)word, 1);
#else
    return __atomic_fetch_add(word, 1, __ATOMIC_RELAXED);
#endif
}

JBTL_FUNCTION int jbtl_increment_from_(uint64_t *word, uint64_t seen) {
#ifdef __CUDA_ARCH__
    return atomicCAS_system((unsigned long long *)word, seen, seen + 1) == seen;
#else
    return __atomic_compare_exchange_n(word, &seen, seen + 1, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
#endif
}

/* One round of a wait. A host thread yields, since the proxy's thread may need its core. */
JBTL_FUNCTION void jbtl_relax(void) {
#ifdef __CUDA_ARCH__
    __nanosleep(100);
#else
    sched_yield();
#endif
}

JBTL_FUNCTION jbtl_place jbtl_at(uint32_t index, uint64_t offset) {
    jbtl_place place = {index, offset};
    return place;
}

JBTL_FUNCTION int jbtl_is_open_(const jbtl_view *view) {
    return *(const volatile uint32_t *)&view->version == JBTL_LAYOUT_VERSION;
}

/* Returns a view's entry, or NULL if it has no such. */
JBTL_FUNCTION const jbtl_entry *jbtl_entry_of(const jbtl_view *view, uint32_t index) {
    return jbtl_is_open_(view) && index < view->count ? (const jbtl_entry *)(view + 1) + index : NULL;
}

/* Returns where the producer can reach a region itself, or NULL. */
JBTL_FUNCTION void *jbtl_direct(const jbtl_view *view, uint32_t index) {
    const jbtl_entry *entry = jbtl_entry_of(view, index);
    return entry ? entry->direct : NULL;
}

/* No view has an entry 65535, so an index that is too large stays a bad one. */
JBTL_FUNCTION uint16_t jbtl_index_(jbtl_place place) { return place.index < 65535 ? (uint16_t)place.index : 65535; }

/* Copies bytes from a local entry to a remote one. Puts are not ordered against each other. */
JBTL_FUNCTION jbtl_command jbtl_put(jbtl_place source, jbtl_place target, uint64_t length) {
    jbtl_command command = {
        0, 0, JBTL_PUT, jbtl_index_(source), jbtl_index_(target), 0, 0, source.offset, target.offset, length, 0, 0};
    return command;
}

/* Adds to a 64-bit word of an entry of counters, once the earlier commands to that peer have taken effect or failed. */
JBTL_FUNCTION jbtl_command jbtl_add(jbtl_place counter, uint64_t addend) {
    jbtl_command command = {0, 0, JBTL_ADD, 0, 0, jbtl_index_(counter), 0, 0, 0, 0, counter.offset, addend};
    return command;
}

/* A put and then an add, at one peer. If the put fails, the counter stays as it is. */
JBTL_FUNCTION jbtl_command
jbtl_put_signal(jbtl_place source, jbtl_place target, uint64_t length, jbtl_place counter, uint64_t addend) {
    jbtl_command command = jbtl_put(source, target, length);
    command.opcode = JBTL_PUT_SIGNAL;
    command.counter = jbtl_index_(counter);
    command.counter_offset = counter.offset;
    command.addend = addend;
    return command;
}

/* Finds the ring to the owner of a remote entry, and returns its state. */
JBTL_FUNCTION jbtl_status jbtl_ring_(const jbtl_view *view, uint32_t index, jbtl_ring **ring) {
    const jbtl_entry *entry = jbtl_entry_of(view, index);
    if (!entry || !entry->ring) {
        return jbtl_is_open_(view) ? JBTL_BAD_INDEX : JBTL_BAD_VIEW;
    }
    *ring = entry->ring;
    return (jbtl_status)jbtl_load(&entry->ring->state);
}

JBTL_FUNCTION void
jbtl_publish_(const jbtl_view *view, const jbtl_command *command, jbtl_ticket claimed, jbtl_ticket *ticket) {
    jbtl_command *slot = (jbtl_command *)(claimed.ring + 1) + (claimed.number & (claimed.ring->depth - 1));
    slot->view = view->id;
    slot->opcode = command->opcode;
    slot->source = command->source;
    slot->target = command->target;
    slot->counter = command->counter;
    slot->source_offset = command->source_offset;
    slot->target_offset = command->target_offset;
    slot->length = command->length;
    slot->counter_offset = command->counter_offset;
    slot->addend = command->addend;
    jbtl_store_(&slot->sequence, claimed.number + 1);
    if (ticket) {
        *ticket = claimed;
    }
}

/* Posts a command, and waits for room if need be. With JBTL_OK it sets *ticket, unless that is NULL. */
JBTL_FUNCTION jbtl_status jbtl_post(const jbtl_view *view, jbtl_command command, jbtl_ticket *ticket) {
    jbtl_ticket claimed = {NULL, 0};
    jbtl_status status = jbtl_ring_(view, command.opcode == JBTL_ADD ? command.counter : command.target, &claimed.ring);
    if (status == JBTL_OK) {
        claimed.number = jbtl_increment_(&claimed.ring->tail);
    }
    while (status == JBTL_OK) {
        if (claimed.number - jbtl_load(&claimed.ring->done) < claimed.ring->depth) {
            jbtl_publish_(view, &command, claimed, ticket);
            break;
        }
        jbtl_relax();
        status = (jbtl_status)jbtl_load(&claimed.ring->state);
    }
    return status;
}

/* As jbtl_post, but returns JBTL_FULL in place of waiting. */
JBTL_FUNCTION jbtl_status jbtl_try_post(const jbtl_view *view, jbtl_command command, jbtl_ticket *ticket) {
    jbtl_ticket claimed = {NULL, 0};
    jbtl_status status = jbtl_ring_(view, command.opcode == JBTL_ADD ? command.counter : command.target, &claimed.ring);
    while (status == JBTL_OK) {
        uint64_t done = jbtl_load(&claimed.ring->done);
        claimed.number = jbtl_load(&claimed.ring->tail);
        if (claimed.number - done >= claimed.ring->depth) {
            return JBTL_FULL;
        }
        if (jbtl_increment_from_(&claimed.ring->tail, claimed.number)) {
            jbtl_publish_(view, &command, claimed, ticket);
            break;
        }
    }
    return status;
}

/* Returns JBTL_PENDING, or how the command ended. The commands of a ring end in the order of their tickets. */
JBTL_FUNCTION jbtl_status jbtl_test(jbtl_ticket ticket) {
    const jbtl_ring *ring = ticket.ring;
    uint64_t state = jbtl_load(&ring->state);
    if (jbtl_load(&ring->done) <= ticket.number) {
        return state == JBTL_OK ? JBTL_PENDING : (jbtl_status)state;
    }
    const uint64_t *failures = (const uint64_t *)((const jbtl_command *)(ring + 1) + ring->depth);
    uint64_t failure = jbtl_load(failures + (ticket.number & (ring->depth - 1)));
    if (failure >> 8 <= ticket.number) {
        return JBTL_OK;
    }
    return failure >> 8 == ticket.number + 1 ? (jbtl_status)(failure & 0xff) : JBTL_FORGOTTEN;
}

/* Waits for a command to end, and returns how it did. */
JBTL_FUNCTION jbtl_status jbtl_wait(jbtl_ticket ticket) {
    jbtl_status status;
    while ((status = jbtl_test(ticket)) == JBTL_PENDING) {
        jbtl_relax();
    }
    return status;
}

/*
 * Waits until a counter of this rank's has reached a value. It gives up if the rank that is to raise it goes: name that rank
 * by any remote entry of its, in "from". Closing the view ends the wait too; the counter's region must stay open until it has.
 */
JBTL_FUNCTION jbtl_status jbtl_wait_counter(const jbtl_view *view, jbtl_place counter, uint64_t value, uint32_t from) {
    const jbtl_entry *entry = jbtl_entry_of(view, counter.index);
    if (!entry || !entry->direct) {
        return jbtl_is_open_(view) ? JBTL_BAD_INDEX : JBTL_BAD_VIEW;
    }
    if (counter.offset % 8 != 0 || counter.offset / 8 >= entry->size / 8) {
        return JBTL_BAD_RANGE;
    }
    for (;;) {
        jbtl_ring *ring;
        jbtl_status status = jbtl_ring_(view, from, &ring);
        if (status != JBTL_BAD_VIEW && jbtl_load((const uint64_t *)entry->direct + counter.offset / 8) >= value) {
            return JBTL_OK;
        }
        if (status != JBTL_OK) {
            return status;
        }
        jbtl_relax();
    }
}

#endif
