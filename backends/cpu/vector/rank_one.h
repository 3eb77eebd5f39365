/* A contraction at rank one, over long runs of the tensor. Those come fastest as a few plain streams. */
#include "backends/cpu/vector/contraction.h"

#include <string.h>

enum {
    STREAMS = 8,
    LEAST_STREAM_VALUES = 256,
    MOST_STREAM_VALUES = 2048
};

INLINE void add_to_out(const struct contraction *job, int64_t row, scalar sum)
{
    *row_at(&job->out, row) += sum * job->sum_scale;
}

/* Each stream is the terms of one row of `out`. */
static void stream_fibers(const struct contraction *job, struct slab slab)
{
    const int64_t whole = slab.terms / VECTOR_LANES * VECTOR_LANES;
    const int64_t end = slab.row + slab.rows;
    scalar *column = job->sums;
    for (int64_t k = 0; k < slab.terms; k++)
        column[k] = *row_at(&job->factor, slab.term + k);
    for (int64_t row = slab.row; row < end; row += STREAMS) {
        const scalar *streams[STREAMS];
        vector sums[STREAMS] = {0};
        UNROLLED (int i = 0; i < STREAMS; i++)
            streams[i] = (const scalar *)value_at(job, lesser(row + i, end - 1) * job->shape.outer_stride + slab.term);
        for (int64_t k = 0; k < whole; k += VECTOR_LANES)
            UNROLLED (int i = 0; i < STREAMS; i++)
                sums[i] += *(const vector *)(streams[i] + k) * *(const vector *)(column + k);
        for (int i = 0; i < STREAMS && row + i < end; i++) {
            scalar sum = 0;
            for (int lane = 0; lane < VECTOR_LANES; lane++)
                sum += sums[i][lane];
            for (int64_t k = whole; k < slab.terms; k++)
                sum += streams[i][k] * column[k];
            add_to_out(job, row + i, sum);
        }
    }
}

/* Each stream is one term of some rows of `out`, which lie within one outer index. */
static void stream_terms(const struct contraction *job, struct slab run)
{
    const int64_t whole = run.rows / VECTOR_LANES * VECTOR_LANES;
    const int64_t end = run.term + run.terms;
    scalar *sums = memset(job->sums, 0, (size_t)run.rows * sizeof(scalar));
    const scalar *first = (const scalar *)value_at(job, first_item(&job->shape, run.row));
    for (int64_t term = run.term; term < end; term += STREAMS) {
        const scalar *streams[STREAMS];
        scalar multiples[STREAMS];
        UNROLLED (int i = 0; i < STREAMS; i++) {
            streams[i] = first + lesser(term + i, end - 1) * job->shape.inner_stride;
            multiples[i] = term + i < end ? *row_at(&job->factor, term + i) : 0;
        }
        for (int64_t k = 0; k < whole; k += VECTOR_LANES) {
            vector sum = {0};
            UNROLLED (int i = 0; i < STREAMS; i++)
                sum += multiples[i] * *(const vector *)(streams[i] + k);
            *(vector *)(sums + k) += sum;
        }
        for (int64_t k = whole; k < run.rows; k++)
            UNROLLED (int i = 0; i < STREAMS; i++)
                sums[k] += multiples[i] * streams[i][k];
    }
    for (int64_t k = 0; k < run.rows; k++)
        add_to_out(job, run.row + k, sums[k]);
}

INLINE bool can_stream(const struct contraction *job)
{
    int64_t run = has_contiguous_terms(job) ? job->factor.rows : job->shape.width;
    return job->shape.rank == 1 && job->is_plain && run >= LEAST_STREAM_VALUES;
}

static void contract_in_streams(const struct contraction *job, struct slab slab, struct slab next)
{
    (void)next;
    const int64_t width = job->shape.width;
    const int64_t end = slab.row + slab.rows;
    if (slab.term == 0)
        zero_vectors_from(job, 0, slab.row, slab.rows);
    if (has_contiguous_terms(job))
        stream_fibers(job, slab);
    else
        for (int64_t row = slab.row; row < end; row += width)
            stream_terms(job, (struct slab){row, lesser(width, end - row), slab.term, slab.terms});
}

/* Sums stay short, for the sake of f32. */
static void size_slabs_for_streams(struct contraction *job)
{
    const int64_t terms_per_lane = 128, rounds = 32;
    job->slab_rows = MOST_STREAM_VALUES;
    job->slab_terms = has_contiguous_terms(job) ? terms_per_lane * VECTOR_LANES : rounds * STREAMS;
}
