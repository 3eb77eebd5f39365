#include "graphs/cp/chain.h"

#include "graphs/ranges.h"

#include <math.h>

/* Costs are in bytes of a pass over memory. */
#define FLOPS_PER_BYTE 6.0
/* A partial result is fetched and written during the pass, which arithmetic may hide, and then read twice. */
#define WRITING_PASSES 2.0
#define READING_PASSES 2.0
/* Making and summing a short row of one takes as long as one of so many bytes. */
#define LEAST_ROW_BYTES 64.0
/* Runs of the tensor that are shorter than this are gathered first, which costs about another pass over memory. */
#define SHORT_RUN 24
/* What partial results may take beside the tensor, unless nothing smaller is possible. */
#define MEMORY_SHARE 0.42
#define LEAST_MEMORY 48e6

struct chooser {
    const polyad_tensor *tensor;
    int updated[POLYAD_MAX_ORDER], update_count; /* in a sweep */
    double row_bytes, tensor_bytes, arithmetic, memory;
};

static int64_t table_rows(const polyad_tensor *tensor, uint32_t summed)
{
    return __builtin_popcount(summed) > 1 ? polyad_cells_of(tensor, summed) : 0;
}

static int64_t partial_rows(const polyad_tensor *tensor, uint32_t summed)
{
    return tensor->order - __builtin_popcount(summed) > 1 ? polyad_cells_of(tensor, ~summed) : 0;
}

static double result_bytes(const struct chooser *chooser, uint32_t summed)
{
    return chooser->row_bytes * (double)(partial_rows(chooser->tensor, summed) + table_rows(chooser->tensor, summed));
}

/* The cells of the modes that are faster than those summed. */
static int64_t run_length(const polyad_tensor *tensor, uint32_t summed)
{
    uint32_t lower = (1U << __builtin_ctz(summed)) - 1;
    return polyad_cells_of(tensor, tensor->storage == POLYAD_DENSE_C ? ~(lower | summed) : lower);
}

static double cost_of(const struct chooser *chooser, uint32_t summed)
{
    const double beyond_memory = 1e3;
    int64_t run = run_length(chooser->tensor, summed);
    double gathering = run > 1 && run < SHORT_RUN ? chooser->tensor_bytes : 0;
    double bytes = result_bytes(chooser, summed);
    double results =
        bytes * fmax(1, LEAST_ROW_BYTES / chooser->row_bytes) * (bytes > chooser->memory ? beyond_memory : 1);
    return fmax(chooser->arithmetic, chooser->tensor_bytes + WRITING_PASSES * results) + gathering +
           READING_PASSES * results;
}

/* How many updates from `first` on a pass serves. No mode's comes twice. */
static int updates_served(const struct chooser *chooser, uint32_t summed, int first, int end)
{
    int count = 0;
    while (first + count < end && count < chooser->update_count &&
           !(summed >> chooser->updated[(first + count) % chooser->update_count] & 1))
        count++;
    return count;
}

/* The cheapest passes for so many sweeps, from the last update backwards. Modes adjacent in memory are so by number. */
static double plan_sweeps(const struct chooser *chooser, int sweeps, uint32_t *passes)
{
    int order = chooser->tensor->order;
    int end = sweeps * chooser->update_count;
    double costs[MOST_CHAIN_UPDATES + 1];
    costs[end] = 0;
    for (int first = end - 1; first >= 0; first--) {
        costs[first] = INFINITY;
        passes[first] = 0;
        for (int low = 0; low < order; low++) {
            for (int high = low + 1; high <= order; high++) {
                uint32_t summed = (1U << high) - (1U << low);
                int served = updates_served(chooser, summed, first, end);
                double cost = served ? cost_of(chooser, summed) + costs[first + served] : INFINITY;
                if (cost < costs[first]) {
                    costs[first] = cost;
                    passes[first] = summed;
                }
            }
        }
    }
    return costs[0] / sweeps;
}

void polyad_chain_choose(const polyad_tensor *tensor, uint32_t updated_modes, int64_t columns, int64_t row_bytes,
                         struct chain *chain)
{
    double cells = cell_count(tensor);
    double bytes = cells * (double)polyad_type_size(tensor->value_type);
    double flops = 2 * cells * (double)columns;
    struct chooser chooser = {.tensor = tensor,
                              .row_bytes = (double)row_bytes,
                              .tensor_bytes = bytes,
                              .arithmetic = flops / FLOPS_PER_BYTE,
                              .memory = fmax(LEAST_MEMORY, MEMORY_SHARE * bytes)};
    for (int mode = 0; mode < tensor->order; mode++)
        if (updated_modes >> mode & 1)
            chooser.updated[chooser.update_count++] = mode;

    *chain = (struct chain){.sweeps = 1};
    uint32_t passes[MOST_CHAIN_UPDATES] = {0};
    for (int sweeps = 2; sweeps < chooser.update_count; sweeps++)
        if (plan_sweeps(&chooser, sweeps, passes) < 0.99 * plan_sweeps(&chooser, chain->sweeps, passes))
            chain->sweeps = sweeps;
    plan_sweeps(&chooser, chain->sweeps, passes);
    int end = chain->sweeps * chooser.update_count;
    for (int update = 0; update < end; update += updates_served(&chooser, passes[update], update, end)) {
        uint32_t summed = chain->summed[update] = passes[update];
        chain->most_partial_rows = larger(chain->most_partial_rows, partial_rows(tensor, summed));
        chain->most_table_rows = larger(chain->most_table_rows, table_rows(tensor, summed));
        chain->cost.flops += flops / chain->sweeps;
        chain->cost.bytes += (bytes / 2 + READING_PASSES * result_bytes(&chooser, summed)) / chain->sweeps;
    }
}
