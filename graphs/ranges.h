/* Cutting a long loop into ranges for the workers. */
#ifndef GRAPHS_RANGES_H
#define GRAPHS_RANGES_H

#include <polyad/context.h>

struct range {
    int64_t begin, end;
};

static inline int64_t range_length(struct range range)
{
    return range.end - range.begin;
}

static inline int64_t smaller(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t divide_up(int64_t count, int64_t by)
{
    return (count + by - 1) / by;
}

/* `items` cut evenly into `count` parts. */
struct parts {
    int64_t items, count;
    double bytes_per_item; /* as for polyad_for_each */
};

/* Enough parts to balance the workers, if each is then worth a task. */
struct parts polyad_parts(const polyad_context *context, int64_t items, double bytes_per_item);

struct range polyad_part(struct parts parts, int64_t part);

/* A part of a range that has the parts' items. */
static inline struct range part_of(struct range whole, struct parts parts, int64_t part)
{
    struct range within = polyad_part(parts, part);
    return (struct range){whole.begin + within.begin, whole.begin + within.end};
}

typedef polyad_status part_job(void *argument, int64_t part, struct range items);

polyad_status polyad_for_each_part(polyad_context *context, const char *name, struct parts parts, part_job *job,
                                   void *argument);

#endif
