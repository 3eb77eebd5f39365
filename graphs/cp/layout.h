/* Entries in the order and format in which the MTTKRP codelet reads them. */
#ifndef GRAPHS_CP_LAYOUT_H
#define GRAPHS_CP_LAYOUT_H

#include "codelets/mttkrp.h"
#include "graphs/cp/axis.h"
#include "graphs/cp/tiling.h"

/* Where each entry's row of one matrix is found: on an axis of the tensor, in a list, or as the entry's number. */
struct row_source {
    int64_t rows;
    const struct axis *axis;
    const uint32_t *list;
};

/* What the hardware and the schedule ask of every layout. */
struct layout_style {
    int workers;
    bool for_gpus;              /* segments in order, and blocks as large as tiles */
    int least_tiles;            /* by rows, where there are many: for one GPU to run side by side */
    int64_t most_block_entries; /* so that 32 bits can count within a block, and that it can be streamed */
    int64_t most_block_bytes;   /* of its result */
};

struct layout_request {
    const polyad_tensor *tensor; /* NULL: every value is one */
    struct value_reading reading;
    int64_t entries;
    struct row_source out, factors[MTTKRP_MAX_FACTORS];
    int factor_count;
    int64_t row_bytes, result_row_bytes; /* if they differ, each entry adds to all of a row of the result */
    double row_cost; /* of what is done with each row of the result, in bytes of a pass over memory */
    struct layout_style style;
};

struct layout {
    struct entry_format format;
    int entry_bytes;
    char *entries;
    int64_t entry_count;
    struct segment *segments;
    int64_t segment_count;
    struct tiling tiling;
};

/* `layout` starts zeroed, and must be freed after a failure too. */
polyad_status polyad_layout_make(polyad_context *context, const struct layout_request *request, struct layout *layout);
void polyad_layout_free(struct layout *layout);

#endif
