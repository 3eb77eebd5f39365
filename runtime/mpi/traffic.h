/*
 * The messages of a shared graph's plan. After a failure a rank skips its other nodes but keeps up its exchanges, with
 * messages that say so, until the next vote on a flag or the graph's end. There all ranks stop together.
 */
#ifndef RUNTIME_MPI_TRAFFIC_H
#define RUNTIME_MPI_TRAFFIC_H

#include "runtime/mpi/sharing.h"
#include "runtime/plan.h"

/* Begins each message. */
struct label {
    _Alignas(double) bool failed;
    bool flag;
};

struct traffic {
    struct world *world;
    char *buffer;          /* holds the messages of one round at a time */
    struct label **labels; /* of each message; its rows follow */
    LIST(struct parcel) parcels;
    struct span *parcels_of; /* each round */
    bool is_open;

    /* Of a run: */
    bool is_over;
    bool failed_elsewhere;
    polyad_traffic totals[POLYAD_EXCHANGES];
};

/* Ends the making of a plan that has gone as `status` says. These three are collective for a shared graph. */
polyad_status polyad_traffic_create(polyad_graph *graph, polyad_plan *plan, polyad_status status);
polyad_status polyad_traffic_begin_run(polyad_plan *plan, polyad_status status);
polyad_status polyad_traffic_end_run(polyad_plan *plan, polyad_status status);

void polyad_traffic_destroy(polyad_plan *plan);

/* After a stage that has tested a flag: makes the run's flag, and whether the run is over, the same on all ranks. */
void polyad_traffic_vote(polyad_plan *plan);

#endif
