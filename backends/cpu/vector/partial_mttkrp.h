/* A tensor in memory times a factor, slab by slab. A sum is made of short sums, which keeps it accurate. */
#include "backends/cpu/vector/along_factor.h"
#include "backends/cpu/vector/along_tensor.h"
#include "backends/cpu/vector/rank_one.h"

enum {
    PACKED_SCALARS = SLAB_TERMS * PANEL_LANES + FIBER_TERMS * PRODUCT_ROWS
};

_Static_assert(MOST_STREAM_VALUES <= 2 * LONG_FIBER_TERMS, "the room of two stray columns holds a stream");

static size_t partial_mttkrp_workspace(const polyad_call *call)
{
    int64_t columns = call->operands[0].columns;
    return (size_t)(PACKED_SCALARS + SLAB_ROWS * columns + LONG_FIBER_TERMS * lesser(columns, VECTOR_LANES)) *
           sizeof(scalar);
}

/* Narrow rows are all dot products along the factor, and those need a whole vector of terms. */
INLINE bool sums_fibers(const struct contraction *job)
{
    return has_contiguous_terms(job) && !(is_narrow(job) && job->factor.rows < VECTOR_LANES);
}

struct contraction_method {
    void (*size_slabs)(struct contraction *job);
    void (*contract)(const struct contraction *job, struct slab slab, struct slab next);
};

static struct contraction_method method_for(const struct contraction *job)
{
    if (can_stream(job))
        return (struct contraction_method){size_slabs_for_streams, contract_in_streams};
    if (sums_fibers(job))
        return (struct contraction_method){size_slabs_along_factor, contract_along_factor};
    return (struct contraction_method){size_slabs_along_tensor, contract_along_tensor};
}

/*
 * Slabs are even. One along the tensor has whole outer indices, or lies within one. After the last comes one without
 * rows.
 */
static struct slab slab_at(const struct contraction *job, int64_t row, int64_t term)
{
    int64_t width = job->shape.width;
    int64_t grain = width == 1 || width > job->slab_rows ? PANEL_LANES : width;
    int64_t rows = lesser(job->out.rows - row, width > job->slab_rows ? width - row % width : INT64_MAX);
    if (rows > 0)
        rows = lesser(rows, grain * panel_width(pieces_of(rows, grain), (int)(job->slab_rows / grain)));
    return (struct slab){row, rows, term, panel_width(job->factor.rows - term, (int)job->slab_terms)};
}

static struct contraction plan_contraction(const polyad_call *call)
{
    const struct contraction_shape *shape = call->arguments;
    const polyad_view *operands = call->operands;
    bool is_plain = operands[1].type == operands[0].type && has_mild_scale(shape);
    struct contraction job = {.shape = *shape,
                              .out = operands[0],
                              .tensor = operands[1],
                              .factor = operands[2],
                              .value_bytes = (int64_t)polyad_type_size(operands[1].type),
                              .is_plain = is_plain,
                              .value_scale = is_plain ? 1 : shape->scale,
                              .sum_scale = is_plain ? (scalar)shape->scale : 1,
                              .packed = call->workspace,
                              .sums = (scalar *)call->workspace + PACKED_SCALARS};
    method_for(&job).size_slabs(&job);
    return job;
}

static polyad_status partial_mttkrp(const polyad_call *call)
{
    const struct contraction job = plan_contraction(call);
    unsigned mode = flush_subnormals();
    /* Such a scale may be there to bring subnormal values into range. */
    if (!has_mild_scale(&job.shape))
        restore_subnormals(mode);
    for (struct slab slab = slab_at(&job, 0, 0), next; slab.rows > 0; slab = next) {
        int64_t end = slab.term + slab.terms;
        next = end < job.factor.rows ? slab_at(&job, slab.row, end) : slab_at(&job, slab.row + slab.rows, 0);
        method_for(&job).contract(&job, slab, next);
    }
    restore_subnormals(mode);
    return POLYAD_OK;
}
