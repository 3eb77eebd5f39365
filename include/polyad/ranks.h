/*
 * Working on several ranks, without MPI's types. All of it also works on a context of one rank, and in a build without
 * MPI. A call that is "collective" must be made by every rank of the context, in the same order, from one thread.
 */
#ifndef POLYAD_RANKS_H
#define POLYAD_RANKS_H

#include <polyad/plan.h>

/* This process's rank in the context, from 0. */
POLYAD_API int polyad_context_rank(const polyad_context *context);

/* How many ranks the context has. */
POLYAD_API int polyad_context_ranks(const polyad_context *context);

/*
 * For a program that makes no MPI call itself. If mpirun or srun started this process as one of several, it starts MPI
 * and stores the rank. In any other process the rank is 0.
 */
POLYAD_API polyad_status polyad_launch_join(int *rank);

/*
 * After joining, makes a context like polyad_context_create_mpi's on all the ranks, and binds the calling thread to its
 * rank's cores. In a process that is alone, it is polyad_context_create.
 */
POLYAD_API polyad_status polyad_launch_context(const polyad_context_options *options, polyad_context **context);

/* After the context is destroyed, ends the MPI that joining started, once all ranks have left. */
POLYAD_API void polyad_launch_leave(void);

/*
 * Opens a bracket around collective work; brackets nest. A rank that fails inside may go straight to the end: the next
 * collective call of each other rank then fails too. So the code between is written as for one process, with
 * POLYAD_TRY.
 */
POLYAD_API void polyad_ranks_begin(polyad_context *context);

/* Closes the bracket. It is collective, and gives every rank the status and message of the lowest that failed. */
POLYAD_API polyad_status polyad_ranks_end(polyad_context *context, polyad_status status);

/* Collective calls for setting up, which block. Each fails on all ranks or on none. */

/* Waits for all ranks, and gives each the status and message of the lowest that failed. */
POLYAD_API polyad_status polyad_ranks_agree(polyad_context *context, polyad_status status);

/* How polyad_ranks_reduce combines values. */
typedef enum polyad_reduction {
    POLYAD_SUM,
    POLYAD_MIN,
    POLYAD_MAX
} polyad_reduction;

/* Replaces each of the values by its sum, least or greatest over the ranks. Bytes count as unsigned. */
POLYAD_API polyad_status polyad_ranks_reduce(polyad_context *context, polyad_reduction reduction, polyad_type type,
                                             void *values, int64_t count);

/* polyad_require_memory for all the ranks of each machine together, if each needs about as much as this one. */
POLYAD_API polyad_status polyad_ranks_require_memory(polyad_context *context, double bytes, const char *what);

/* Copies the block of rank `root` into that of every other. */
POLYAD_API polyad_status polyad_ranks_broadcast(polyad_context *context, int root, void *block, size_t bytes);

/* Fills `all` with each rank's block, in the order of the ranks. The blocks have one size. */
POLYAD_API polyad_status polyad_ranks_gather(polyad_context *context, const void *block, size_t bytes, void *all);

/*
 * `sent` holds sent_counts[0] items for rank 0, then those for rank 1, and so on. Stores in the pointer at
 * `received_address` a block from polyad_allocate with the items for this rank, by sender, and their numbers in
 * `received_counts`. On failure it stores NULL.
 */
POLYAD_API polyad_status polyad_ranks_exchange(polyad_context *context, size_t item_bytes, const void *sent,
                                               const int64_t *sent_counts, void *received_address,
                                               int64_t *received_counts);

/*
 * Graphs. Each rank builds a graph of its own, with its own data and nodes. Any call below makes it "shared", and must
 * then be matched by at least one such call on every rank. For a shared graph:
 *
 * - Making a plan, starting it and waiting for it are collective, and a process runs one such plan at a time.
 * - All ranks have the same loops, breaks and conditions. A flag counts as set if it is set on any rank.
 * - Ranks that exchange data add those exchanges in the same order, and they run in that order.
 * - A failure or cancellation on one rank ends the run on all, with that status and message.
 */

/*
 * Adds data that lives on the rank `owner`: there it is the caller's memory, or scratch if the address is NULL. Every
 * rank adds it with the same shape, and adds every node that uses it. A node that writes it runs only on the owner, and
 * a node that writes no owned data runs on all ranks. Rows that a node reads are sent to where it runs.
 */
POLYAD_API polyad_status polyad_graph_owned(polyad_graph *graph, const char *name, int owner, polyad_view memory,
                                            polyad_data **data);

/* Some ranks, among them this one. Each lists them in the same order. Where a group is NULL, it is all the ranks. */
typedef struct polyad_group {
    const int *ranks;
    int count;
} polyad_group;

/* Sums the tile over the group. The order of the sums is fixed, and every member gets the same bits. */
POLYAD_API polyad_status polyad_graph_all_reduce(polyad_graph *graph, polyad_tile tile, const polyad_group *group);

/*
 * Leaves each member the sum, over the group, of the rows that it owns. Member k owns the tile's rows from starts[k] up
 * to starts[k + 1]; the starts run from 0 to the number of rows. Only the first `columns` travel, or all with -1.
 */
POLYAD_API polyad_status polyad_graph_reduce_scatter(polyad_graph *graph, polyad_tile tile, int64_t columns,
                                                     const polyad_group *group, const int64_t *starts);

/*
 * Copies the rows that each member owns, likewise, to the others. In a copy, the columns that do not travel are zero.
 */
POLYAD_API polyad_status polyad_graph_all_gather(polyad_graph *graph, polyad_tile tile, int64_t columns,
                                                 const polyad_group *group, const int64_t *starts);

/* Rows of a tile: first + list[i], or first + i without a list. The list is not copied, and must outlive the plans. */
typedef struct polyad_row_set {
    int64_t first, count;
    const uint32_t *list;
} polyad_row_set;

/* What this rank has in common with another. The other lists the same rows in the same order, by its own numbers. */
typedef struct polyad_peer {
    int rank;
    polyad_row_set mine;   /* that this rank owns, and the peer has a copy of */
    polyad_row_set theirs; /* that the peer owns, and this rank has a copy of */
} polyad_peer;

/* A reduce-scatter where a rank has only the rows that it needs. Each peer is listed once; sums have a fixed order. */
POLYAD_API polyad_status polyad_graph_reduce_scatter_rows(polyad_graph *graph, polyad_tile tile, int64_t columns,
                                                          const polyad_peer *peers, int peer_count);

/* Likewise an all-gather: each peer's copy of a row becomes the owner's. */
POLYAD_API polyad_status polyad_graph_all_gather_rows(polyad_graph *graph, polyad_tile tile, int64_t columns,
                                                      const polyad_peer *peers, int peer_count);

/* What messages between ranks are for. */
typedef enum polyad_exchange {
    POLYAD_REDUCE_SCATTER,
    POLYAD_ALL_GATHER,
    POLYAD_ALL_REDUCE,
    POLYAD_TRANSFER, /* of owned data */
    POLYAD_VOTE,     /* on a flag */
    POLYAD_EXCHANGES /* how many kinds there are */
} polyad_exchange;

/* The time and the messages of one kind of exchange. */
typedef struct polyad_traffic {
    double seconds; /* with the wait for slower ranks */
    int64_t words;  /* elements sent, of any type */
    int64_t messages;
} polyad_traffic;

/* What this rank spent on one kind of exchange in the plan's last run. */
POLYAD_API polyad_traffic polyad_plan_traffic(const polyad_plan *plan, polyad_exchange kind);

#endif
