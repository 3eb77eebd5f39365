/* The ranks of a context, if it has several. Only the two tables of operations call MPI and StarPU-MPI. */
#ifndef RUNTIME_MPI_WORLD_H
#define RUNTIME_MPI_WORLD_H

#include "runtime/list.h"

#include <polyad/ranks.h>

#include <stdatomic.h>

/* This rank is number `index` of `count` that must divide something. */
struct share {
    int index, count;
};

/* Its things among so many. Where there are too few, ranks have one in common. */
static inline struct span share_of(struct share share, int64_t things)
{
    struct span span = {things * share.index / share.count, things * (share.index + 1) / share.count};
    return (struct span){span.begin, span.end > span.begin ? span.end : span.begin + 1};
}

struct world {
    int rank, ranks;
    struct share machine; /* among its ranks */
    struct share cores;   /* among those of them that are allowed the same */
    int depth;            /* of brackets */
    atomic_bool running;  /* a shared plan */
    const struct setup_operations *setup;
    const struct courier_operations *courier;
};

/* These block. A failure of MPI itself ends the job, since the other ranks could not be told. */
struct setup_operations {
    /* Like a reduction by POLYAD_MAX, but it leaves the core idle while ranks are late. */
    void (*meet)(struct world *world, int64_t *values, int count);
    void (*reduce)(struct world *world, polyad_reduction reduction, polyad_type type, void *values, int64_t count);
    void (*broadcast)(struct world *world, int root, void *block, size_t bytes);
    void (*gather)(struct world *world, const void *block, size_t bytes, void *all);
    void (*exchange_counts)(struct world *world, const int64_t *sent, int64_t *received);
    void (*send_and_receive)(struct world *world, int to, const void *sent, size_t sent_bytes, int from, void *received,
                             size_t received_bytes);
    void (*destroy)(struct world *world);
};

/* MPI counts in `int`, so longer blocks go in pieces. */
#define MOST_PIECE_BYTES ((size_t)1 << 30)

static inline size_t piece_bytes(size_t bytes, size_t done)
{
    size_t left = bytes > done ? bytes - done : 0;
    return left < MOST_PIECE_BYTES ? left : MOST_PIECE_BYTES;
}

/* A piece of a message of a plan. */
struct parcel {
    char *bytes;
    size_t size;
    int peer;
    int piece; /* its number in the message */
    bool outgoing;
    void *handle; /* the courier's */
};

/* StarPU must be running and awake for the first two. */
struct courier_operations {
    polyad_status (*open)(struct world *world, struct parcel *parcels, int64_t count);
    void (*close)(struct world *world, struct parcel *parcels, int64_t count);
    /* Returns when all have gone or come. */
    void (*deliver)(struct world *world, const struct parcel *parcels, int64_t count);
};

/* polyad_context_create on one rank. `world` may be NULL; on success it is the context's. */
polyad_status polyad_context_create_in(struct world *world, const polyad_context_options *options,
                                       polyad_context **context);

/* polyad_ranks_agree before there is a context. */
polyad_status polyad_world_agree(struct world *world, polyad_status status);

#endif
