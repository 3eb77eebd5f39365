/* What a shared graph has beyond its nodes. An exchange is a node that runs some rounds of messages, one by one. */
#ifndef RUNTIME_MPI_SHARING_H
#define RUNTIME_MPI_SHARING_H

#include "runtime/graph.h"
#include "runtime/mpi/world.h"

enum direction {
    SEND,
    RECEIVE,
    RECEIVE_AND_ADD
};

struct message {
    int peer;
    enum direction direction;
    polyad_row_set rows; /* by their numbers in the data */
};

struct round {
    struct span messages;
    int64_t row_bytes; /* that travel */
    int depth;         /* in loops and conditions */
};

/* The operands of an exchange. */
enum {
    EXCHANGE_TURN,
    EXCHANGE_SOURCE,
    EXCHANGE_TARGET
};

/* Its arguments. */
struct exchange {
    polyad_exchange kind;
    int64_t columns;
    struct span rounds;
    struct span source, target; /* the rows of those operands */
};

/* Rows of owned data that another rank has, as they now are. */
struct copy {
    const polyad_data *data;
    struct span rows;
    int rank; /* or EVERY_RANK */
    int64_t stage;
};

enum {
    EVERY_RANK = -1
};

struct sharing {
    LIST(struct message) messages;
    LIST(struct round) rounds;
    LIST(struct copy) copies;
    struct span vote; /* its rounds */
    /* Every exchange updates this, which keeps them in order. */
    polyad_data *turn;
    int32_t turn_memory;
};

/* Makes the graph a shared one if its context has several ranks, also when it has failed. */
polyad_status polyad_graph_share(polyad_graph *graph);
void polyad_sharing_destroy(struct sharing *sharing);

/* Adds the transfer of rows of owned data to a rank, or to every rank. */
polyad_status polyad_add_transfer(polyad_graph *graph, polyad_data *data, struct span rows, int rank);

/* Before a node of a shared graph is added: sends what it reads to where it runs, and says whether that is here. */
polyad_status polyad_route_node(polyad_graph *graph, const polyad_codelet *codelet, const polyad_tile *operands,
                                int count, bool *runs_here);

/* The kernel of every exchange. */
polyad_kernel polyad_run_exchange;

static inline bool is_exchange(const polyad_codelet *codelet)
{
    return codelet->cpu.run == polyad_run_exchange;
}

#endif
