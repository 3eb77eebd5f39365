/*
 * Adding samples to a triangle. A sweep goes down the diagonal once, and reflects a few samples into it while they stay
 * in the first-level cache. Each step waits for a square root and a division from the one before, so a few factors are
 * swept together: the processor fills the one's wait with the others' work.
 */
#ifndef BACKENDS_CPU_VECTOR_QR_SWEEP_H
#define BACKENDS_CPU_VECTOR_QR_SWEEP_H

#include "backends/cpu/vector/team.h"
#include "backends/team/factor.h"

#include <string.h>

enum {
    /* The reflector stays in registers, beside a vector of each sample. */
    SWEEP_SCALARS = REGISTERS / 2
};

struct sweep {
    const scalar *from; /* the parent, or the factor itself */
    scalar *to;
    vector *samples; /* vector v of sample i is at v * height + i */
    int from_stride, to_stride;
};

INLINE struct reflection reflection_of(struct block column, scalar top)
{
    scalar sums[4] = {top * top};
    UNROLLED (int i = 0; i < column.rows; i++)
        UNROLLED (int part = 0; part < column.parts; part++)
            sums[(i * column.parts + part) % 4] += place_in(column, i, 0)[part] * place_in(column, i, 0)[part];
    int terms = column.rows * column.parts;
    scalar squares = terms == 1 ? sums[0] : terms == 2 ? sums[0] + sums[1] : (sums[0] + sums[1]) + (sums[2] + sums[3]);
    return reflection_for(top,
                          __builtin_expect(is_safe_sum(squares), 1) ? sqrt(squares) : hypot(top, length_of(column)));
}

/* Reflects one vector of the samples, and returns the same of the factor's new row. */
INLINE vector reflect_vector(vector r, vector *samples, const struct number *v, scalar tau, int height, int parts)
{
    /* Two sums, to halve the wait: of real and imaginary parts, or of even and odd samples. Adding -0 is free. */
    vector x[SWEEP_SCALARS], w = r, other = -(vector){0};
    UNROLLED (int i = 0; i < height; i++) {
        x[i] = samples[i];
        if (parts == 2 || i % 2 == 0)
            w += v[i].re * x[i];
        if (parts == 2 || i % 2 == 1)
            other += (parts == 2 ? v[i].im : v[i].re) * x[i];
    }
    if (parts == 2)
        other = -times_i(other);
    w = tau * (w + other);
    vector turned = times_i(w);
    UNROLLED (int i = 0; i < height; i++) {
        x[i] -= v[i].re * w;
        if (parts == 2)
            x[i] -= v[i].im * turned;
        samples[i] = x[i];
    }
    return w - r;
}

INLINE void sweep_step(struct sweep sweep, int k, int vectors, int height, int parts)
{
    const vector *from = (const vector *)(sweep.from + (long)k * sweep.from_stride);
    vector *to = (vector *)(sweep.to + (long)k * sweep.to_stride);
    unsigned place = (unsigned)(k * parts), first = place / VECTOR_LANES, lane = place % VECTOR_LANES;
    vector *samples = sweep.samples + first * height;
    struct block column = block_of((scalar *)samples + lane, height, 1, VECTOR_LANES, parts);
    struct reflection h = reflection_of(column, ((const scalar *)from)[place]);
    struct number v[SWEEP_SCALARS];
    UNROLLED (int i = 0; i < height; i++)
        v[i] = scaled_by(element_of(column, i, 0), h.scale);
    lane_mask after_diagonal = lane_numbers() >= (lane_bits)(lane + parts);
    to[first] = masked(reflect_vector(from[first], samples, v, h.tau, height, parts), after_diagonal);
    ((scalar *)to)[place] = h.norm;
    for (long next = first + 1; next < vectors; next++) {
        samples += height;
        to[next] = reflect_vector(from[next], samples, v, h.tau, height, parts);
    }
}

INLINE void sweep_factors(const struct sweep *sweeps, int count, int size, int vectors, int height, int parts)
{
    for (int k = 0; k < size; k++)
        for (int i = 0; i < count; i++)
            sweep_step(sweeps[i], k, vectors, height, parts);
}

static void run_sweeps(const polyad_call *call, const struct sweep *sweeps, int count, int height)
{
    int vectors = COLUMNS(QR_FACTORS) / VECTOR_LANES;
    UNROLLED (int parts = 1; parts <= 2; parts++)
        UNROLLED (int constant = 1; constant <= SWEEP_SCALARS; constant *= 2)
            if (QR.parts == parts && height == constant && constant * parts <= SWEEP_SCALARS)
                sweep_factors(sweeps, count, QR.columns, vectors, constant, parts);
}

/* A sample as a row of the factor. It is put together in the factor's workspace unless the stream holds it so. */
static const vector *arranged_sample(const polyad_call *call, struct factor f, int sample)
{
    const scalar *given = &TEAM_AT(scalar, QR_SAMPLES, (long)sample, 0);
    if (QR.pivoting != QR_PIVOTED && !QR.with_q)
        return (const vector *)given;
    scalar *row = f.work.first;
    const int *order = f.labels + QR_ORDER;
    int size = QR.columns, parts = QR.parts;
    for (int j = 0; parts == 1 && j < size; j++)
        row[j] = given[order[j]];
    for (int j = 0; parts == 2 && j < size; j++)
        memcpy(row + 2 * j, given + 2 * order[j], 2 * sizeof *row);
    for (int j = size; j < f.all.columns; j++)
        set_element(f.work, 0, j, sample_element(call, f.labels, sample, j));
    return (const vector *)row;
}

/* Loads `height` of a factor's additions from `first` on, with zeros past the last. */
static void load_samples(const polyad_call *call, struct factor f, struct additions added, int first, int height,
                         vector *samples)
{
    int vectors = COLUMNS(QR_FACTORS) / VECTOR_LANES;
    for (int i = 0; i < height; i++) {
        const vector *row = first + i < added.count ? arranged_sample(call, f, added_sample(added, first + i)) : NULL;
        for (int v = 0; v < vectors; v++)
            samples[v * height + i] = row ? row[v] : (vector){0};
    }
}

static int sweep_height(int remaining, int parts)
{
    int height = 1;
    while (height < remaining && height * parts < SWEEP_SCALARS)
        height *= 2;
    return height;
}

/* Sweeps leave the vectors before the diagonal's alone. */
static void clear_unswept(struct block r)
{
    for (int i = VECTOR_LANES / r.parts; i < r.rows; i++)
        memset(place_in(r, i, 0), 0, (size_t)(i * r.parts / VECTOR_LANES) * sizeof(vector));
}

/* Makes at most QR_MOST_SWEPT factors. */
static void add_samples(const polyad_call *call, const int *indices, int count)
{
    struct factor factors[QR_MOST_SWEPT];
    struct additions added[QR_MOST_SWEPT] = {0};
    struct sweep sweeps[QR_MOST_SWEPT];
    for (int i = 0; i < count; i++) {
        struct factor f = factors[i] = factor_at(call, QR_FACTORS, indices[i], call->workspace);
        struct block from = QR.parent_span ? parent_at(call, indices[i]).all : f.all;
        added[i] = additions_of(call, indices[i]);
        sweeps[i] = (struct sweep){from.first, f.all.first,
                                   (vector *)place_in(f.work, QR_WORK_ROWS + i * QR_SWEEP_ROWS / QR.parts, 0),
                                   from.stride, f.all.stride};
        inherit(call, indices[i], f);
        if (QR.pivoting == QR_PIVOTED_IF_DEFICIENT)
            measure_windows(call, indices[i], f);
        if (!QR.parent_span)
            start_factor(call, indices[i], f);
        else if (QR.is_result)
            clear_unswept(f.all);
    }
    int done = samples_in_start(call);
    do {
        int height = sweep_height(added[0].count - done, QR.parts);
        for (int i = 0; i < count; i++)
            load_samples(call, factors[i], added[i], done, height, sweeps[i].samples);
        run_sweeps(call, sweeps, count, height);
        for (int i = 0; i < count; i++) {
            sweeps[i].from = sweeps[i].to;
            sweeps[i].from_stride = sweeps[i].to_stride;
        }
        done += height;
    } while (done < added[0].count);
}

#endif
