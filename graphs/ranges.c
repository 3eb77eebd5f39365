#include "graphs/ranges.h"

#include <math.h>

enum {
    PARTS_PER_THREAD = 4,
    LEAST_PART_BYTES = 1 << 20
};

struct part_loop {
    struct parts parts;
    part_job *job;
    void *argument;
};

struct parts polyad_parts(const polyad_context *context, int64_t items, double bytes_per_item)
{
    double count =
        fmin((double)items * bytes_per_item / LEAST_PART_BYTES, PARTS_PER_THREAD * polyad_context_threads(context));
    return (struct parts){items, larger(1, smaller((int64_t)count, items)), bytes_per_item};
}

struct range polyad_part(struct parts parts, int64_t part)
{
    int64_t size = parts.items / parts.count;
    int64_t longer = parts.items % parts.count;
    return (struct range){part * size + smaller(part, longer), (part + 1) * size + smaller(part + 1, longer)};
}

static polyad_status run_part(void *argument, int64_t part)
{
    const struct part_loop *loop = argument;
    return loop->job(loop->argument, part, polyad_part(loop->parts, part));
}

polyad_status polyad_for_each_part(polyad_context *context, const char *name, struct parts parts, part_job *job,
                                   void *argument)
{
    return polyad_for_each(context, name, parts.count, (double)parts.items * parts.bytes_per_item, run_part,
                           &(struct part_loop){parts, job, argument});
}
