/*
 * A planted tensor is a list of slots, each with a place and a value that follow from its number alone. A sparse one
 * has a slot for each place of each component, and drops those that an earlier component has listed.
 */
#include "graphs/ranges.h"
#include "graphs/tensor.h"

#include <Random123/philox.h>
#include <math.h>
#include <polyad/planted.h>
#include <string.h>

enum {
    SCALING_SLOTS = 1 << 16, /* that are looked at to bring the mean square near 1 */
    DROPPED = -1             /* as a slot's first index */
};

/* The last word of a counter. A solver's starts count up from 1 there, so equal seeds give unrelated numbers. */
enum purpose {
    FOR_FACTOR = -1,
    FOR_SUPPORT = -2,
    FOR_PLACE = -3,
    FOR_NOISE = -4,
    FOR_SCALING = -5,
    FOR_TURN = -6
};

struct polyad_planted {
    polyad_context *context;
    polyad_planted_options options;
    polyad_cp_model model;
    int64_t support[POLYAD_MAX_ORDER]; /* in each column, the rows that are not zero */
    int64_t block;                     /* their product: the places of one component */
    int64_t slots, next_slot;
    void *values; /* of the last piece, like the indices */
    int32_t *indices;
    int64_t capacity;
};

/* The model along the last mode, at the other indices of the last place that was asked for. */
struct fibre {
    int64_t place[POLYAD_MAX_ORDER];
    double products[POLYAD_MAX_RANK];
};

__extension__ typedef unsigned __int128 wide_count;

static philox4x32_ctr_t draw(const polyad_planted *planted, enum purpose purpose, int64_t stream, int64_t position)
{
    uint64_t seed = planted->options.seed;
    philox4x32_ctr_t counter = {{(uint32_t)position, (uint32_t)(position >> 32), (uint32_t)stream, (uint32_t)purpose}};
    philox4x32_key_t key = {{(uint32_t)seed, (uint32_t)(seed >> 32)}};
    return philox4x32(counter, key);
}

/* Never 0 or 1. */
static double uniform(uint32_t bits)
{
    return 0x1p-32 * (bits + 0.5);
}

static double normal(philox4x32_ctr_t bits)
{
    return sqrt(-2 * log(uniform(bits.v[0]))) * cos(2 * M_PI * uniform(bits.v[1]));
}

/* Of `count` distinct numbers below `limit`, each from its own share of them, this is the one at `position`. */
static int64_t pick(const polyad_planted *planted, enum purpose purpose, int64_t stream, int64_t position,
                    int64_t count, int64_t limit)
{
    uint64_t begin = (uint64_t)((wide_count)position * (uint64_t)limit / (uint64_t)count);
    uint64_t end = (uint64_t)((wide_count)(position + 1) * (uint64_t)limit / (uint64_t)count);
    philox4x32_ctr_t bits = draw(planted, purpose, stream, position);
    return (int64_t)(begin + ((uint64_t)bits.v[0] << 32 | bits.v[1]) % (end - begin));
}

/* Shares of unequal size would favour some rows, unless each column or fibre were turned by its own amount. */
static int64_t turn(const polyad_planted *planted, int mode, int64_t line, int64_t row)
{
    return (row + draw(planted, FOR_TURN, mode, line).v[0]) % planted->options.shape[mode];
}

/* The first component reaches the last row, so that a file without a header has the whole shape. */
static int64_t support_row(const polyad_planted *planted, int mode, int64_t component, int64_t position)
{
    int64_t count = planted->support[mode], rows = planted->options.shape[mode];
    if (count == rows)
        return position;
    int64_t row = pick(planted, FOR_SUPPORT, component * POLYAD_MAX_ORDER + mode, position, count, rows);
    if (component > 0)
        return turn(planted, mode, component, row);
    return position == count - 1 ? rows - 1 : row;
}

static double factor_value(const polyad_planted *planted, int64_t column, int64_t position)
{
    philox4x32_ctr_t bits = draw(planted, FOR_FACTOR, column, position);
    return planted->options.nonnegative ? uniform(bits.v[0]) : normal(bits);
}

/* Columns are numbered through the modes. */
static polyad_status fill_column(void *argument, int64_t column)
{
    const polyad_planted *planted = argument;
    const polyad_cp_model *model = &planted->model;
    int mode = (int)(column / model->rank);
    int64_t component = column % model->rank;
    double squares = 0;
    for (int64_t i = 0; i < planted->support[mode]; i++)
        squares += pow(factor_value(planted, column, i), 2);
    for (int64_t i = 0; i < planted->support[mode]; i++)
        set_real(model->factors[mode], model->type, support_row(planted, mode, component, i) * model->rank + component,
                 factor_value(planted, column, i) / sqrt(squares));
    return POLYAD_OK;
}

/* A sample's place in C order. The last slot has the last place, also for the shape's sake. */
static int64_t sampled_place(const polyad_planted *planted, int64_t slot)
{
    if (slot == planted->slots - 1)
        return planted->block - 1;
    int last = planted->model.order - 1;
    int64_t length = planted->options.shape[last];
    int64_t place = pick(planted, FOR_PLACE, 0, slot, planted->slots, planted->block);
    int64_t first = place - place % length;
    return first + length == planted->block ? place : first + turn(planted, last, first, place - first);
}

/* Stores a slot's place, and returns the component that lists it. */
static int64_t locate(const polyad_planted *planted, int64_t slot, int64_t *place)
{
    int64_t component = slot / planted->block;
    int64_t rest = planted->options.storage == POLYAD_OBSERVED ? sampled_place(planted, slot) : slot % planted->block;
    for (int mode = planted->model.order - 1; mode >= 0; mode--) {
        place[mode] = support_row(planted, mode, component, rest % planted->support[mode]);
        rest /= planted->support[mode];
    }
    return component;
}

static void move_fibre(const polyad_cp_model *model, const int64_t *place, struct fibre *fibre)
{
    size_t bytes = (size_t)(model->order - 1) * sizeof *place;
    if (memcmp(fibre->place, place, bytes) == 0)
        return;
    memcpy(fibre->place, place, bytes);
    memcpy(fibre->products, model->weights, (size_t)model->rank * sizeof(double));
    for (int mode = 0; mode < model->order - 1; mode++)
        for (int64_t r = 0; r < model->rank; r++)
            fibre->products[r] *= real_at(model->factors[mode], model->type, place[mode] * model->rank + r);
}

/* Stores a slot's place and the model's value there. Returns false if the slot is dropped. */
static bool evaluate(const polyad_planted *planted, int64_t slot, struct fibre *fibre, int64_t *place, double *value)
{
    const polyad_cp_model *model = &planted->model;
    int64_t component = locate(planted, slot, place);
    move_fibre(model, place, fibre);
    int last = model->order - 1;
    double sum = 0;
    for (int64_t r = 0; r < model->rank; r++) {
        double term = fibre->products[r] * real_at(model->factors[last], model->type, place[last] * model->rank + r);
        if (r < component && term != 0)
            return false;
        sum += term;
    }
    *value = sum;
    return true;
}

/* The weights fall evenly towards half of the first. */
static void set_weights(polyad_planted *planted)
{
    const polyad_cp_model *model = &planted->model;
    for (int64_t r = 0; r < model->rank; r++)
        model->weights[r] = 1 - 0.5 * (double)r / (double)model->rank;
    struct fibre fibre = {.place = {-1}};
    int64_t count = smaller(planted->slots, SCALING_SLOTS), kept = 0;
    double squares = 0;
    for (int64_t i = 0; i < count; i++) {
        int64_t place[POLYAD_MAX_ORDER] = {0};
        double value = 0;
        kept += evaluate(planted, pick(planted, FOR_SCALING, 0, i, count, planted->slots), &fibre, place, &value);
        squares += value * value;
    }
    for (int64_t r = 0; r < model->rank; r++)
        model->weights[r] *= sqrt((double)kept / squares);
}

/* Gives each mode the same share of its rows, such that the components together cover about the entries asked for. */
static void thin_out(polyad_planted *planted, double places)
{
    const polyad_planted_options *options = &planted->options;
    double share = -expm1(log1p(-(double)options->entries / places) / (double)options->rank);
    uint32_t done = 0;
    /* The longer modes make up for the rounding of the shorter. */
    for (int left = options->order; left > 0; left--) {
        int shortest = -1;
        for (int mode = 0; mode < options->order; mode++)
            if (!(done >> mode & 1) && (shortest < 0 || options->shape[mode] < options->shape[shortest]))
                shortest = mode;
        double rows = (double)options->shape[shortest];
        double kept = fmin(fmax(round(rows * pow(share, 1.0 / left)), 1), rows);
        planted->support[shortest] = (int64_t)kept;
        share *= rows / kept;
        done |= UINT32_C(1) << shortest;
    }
}

static polyad_status count_slots(polyad_planted *planted)
{
    const polyad_planted_options *options = &planted->options;
    double places = 1;
    for (int mode = 0; mode < options->order; mode++) {
        planted->support[mode] = options->shape[mode];
        places *= (double)options->shape[mode];
    }
    bool dense = options->storage == POLYAD_DENSE_C;
    double entries = dense ? places : (double)options->entries;
    if (entries < 1 || entries > fmin(places, POLYAD_MAX_ENTRIES))
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "a planted tensor may have 1 to %.0f entries here, not %.15g",
                           fmin(places, POLYAD_MAX_ENTRIES), entries);
    if (options->storage == POLYAD_SPARSE)
        thin_out(planted, places);
    planted->block = 1;
    for (int mode = 0; mode < options->order; mode++)
        if (__builtin_mul_overflow(planted->block, planted->support[mode], &planted->block))
            return polyad_fail(POLYAD_ERROR_ARGUMENT, "a sample can be drawn from 2^63 places, not from %.3g", places);
    planted->slots = options->storage == POLYAD_SPARSE ? planted->block * options->rank : (int64_t)entries;
    return POLYAD_OK;
}

static polyad_status plant(polyad_planted *planted)
{
    const polyad_planted_options *options = &planted->options;
    const double most_noise = 1e30; /* so that the values fit every type */
    if (options->storage != POLYAD_DENSE_C && options->storage != POLYAD_SPARSE && options->storage != POLYAD_OBSERVED)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "a planted tensor is sparse, observed, or dense in C order");
    if (!(options->noise >= 0 && options->noise <= most_noise))
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the noise is %g, but must be 0 to %g", options->noise, most_noise);
    POLYAD_TRY(polyad_cp_model_allocate(&planted->model, options->order, options->shape, options->rank, options->type));
    POLYAD_TRY(count_slots(planted));
    double values = 0;
    for (int mode = 0; mode < options->order; mode++)
        values += (double)(planted->support[mode] * options->rank);
    POLYAD_TRY(polyad_for_each(planted->context, "draw factors", options->order * options->rank, 500 * values,
                               fill_column, planted));
    set_weights(planted);
    return POLYAD_OK;
}

void polyad_planted_options_init(polyad_planted_options *options)
{
    *options = (polyad_planted_options){.storage = POLYAD_DENSE_C, .seed = 1, .type = POLYAD_F64};
}

polyad_status polyad_planted_create(polyad_context *context, const polyad_planted_options *options,
                                    polyad_planted **planted)
{
    if (planted)
        *planted = NULL;
    if (!context || !options || !planted)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "planting needs a context, options and a place for the result");
    POLYAD_TRY(polyad_allocate(planted, 1, sizeof **planted, "a planted tensor"));
    **planted = (polyad_planted){.context = context, .options = *options};
    polyad_status status = plant(*planted);
    if (status != POLYAD_OK) {
        polyad_planted_destroy(*planted);
        *planted = NULL;
    }
    return status;
}

void polyad_planted_destroy(polyad_planted *planted)
{
    if (!planted)
        return;
    polyad_cp_model_free(&planted->model);
    polyad_free(planted->values);
    polyad_free(planted);
}

const polyad_cp_model *polyad_planted_model(const polyad_planted *planted)
{
    return &planted->model;
}

static polyad_status fill_slots(void *argument, int64_t part, struct range entries)
{
    (void)part;
    const polyad_planted *planted = argument;
    const polyad_planted_options *options = &planted->options;
    struct fibre fibre = {.place = {-1}};
    int64_t place[POLYAD_MAX_ORDER] = {0};
    for (int64_t e = entries.begin; e < entries.end; e++) {
        double value = 0;
        if (!evaluate(planted, planted->next_slot + e, &fibre, place, &value))
            place[0] = DROPPED;
        if (options->noise > 0)
            value += options->noise * normal(draw(planted, FOR_NOISE, 0, planted->next_slot + e));
        set_real(planted->values, options->type, e, options->nonnegative ? fabs(value) : value);
        for (int mode = 0; planted->indices && mode < options->order; mode++)
            planted->indices[mode * planted->capacity + e] = (int32_t)place[mode];
    }
    return POLYAD_OK;
}

/* Returns how many entries are left. */
static int64_t close_gaps(const polyad_planted *planted, int64_t count)
{
    polyad_type type = planted->options.type;
    int64_t kept = 0;
    for (int64_t e = 0; e < count; e++) {
        if (planted->indices[e] == DROPPED)
            continue;
        for (int mode = 0; mode < planted->options.order; mode++)
            planted->indices[mode * planted->capacity + kept] = planted->indices[mode * planted->capacity + e];
        set_real(planted->values, type, kept++, real_at(planted->values, type, e));
    }
    return kept;
}

static polyad_status make_room(polyad_planted *planted, int64_t count)
{
    if (count <= planted->capacity)
        return POLYAD_OK;
    size_t value_bytes = polyad_type_size(planted->options.type);
    size_t index_bytes =
        planted->options.storage == POLYAD_DENSE_C ? 0 : (size_t)planted->options.order * sizeof(int32_t);
    polyad_free(planted->values);
    planted->capacity = 0;
    POLYAD_TRY(polyad_allocate(&planted->values, count, value_bytes + index_bytes, "a planted tensor"));
    planted->indices = index_bytes ? (int32_t *)((char *)planted->values + (size_t)count * value_bytes) : NULL;
    planted->capacity = count;
    return POLYAD_OK;
}

static polyad_status make_entries(polyad_planted *planted, int64_t count, int64_t *entries)
{
    const polyad_planted_options *options = &planted->options;
    if (options->progress && !options->progress(options->user, (double)planted->next_slot / (double)planted->slots))
        return polyad_fail(POLYAD_CANCELLED, "it was interrupted");
    POLYAD_TRY(make_room(planted, count));
    struct parts parts = polyad_parts(planted->context, count, 200 + 8 * (double)options->rank);
    POLYAD_TRY(polyad_for_each_part(planted->context, "plant entries", parts, fill_slots, planted));
    planted->next_slot += count;
    *entries = options->storage == POLYAD_SPARSE ? close_gaps(planted, count) : count;
    return POLYAD_OK;
}

polyad_status polyad_planted_next(polyad_planted *planted, int64_t most, polyad_tensor *piece)
{
    if (!planted || !piece || most < 1)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "a piece needs a planted tensor, and room for one entry or more");
    const polyad_planted_options *options = &planted->options;
    polyad_tensor_init(piece);
    while (!piece->entries && planted->next_slot < planted->slots)
        POLYAD_TRY(make_entries(planted, smaller(most, planted->slots - planted->next_slot), &piece->entries));
    piece->order = options->order;
    memcpy(piece->shape, options->shape, sizeof piece->shape);
    piece->storage = options->storage;
    piece->value_type = options->type;
    piece->values = planted->values;
    piece->index_type = POLYAD_I32;
    for (int mode = 0; planted->indices && mode < options->order; mode++)
        piece->indices[mode] = planted->indices + mode * planted->capacity;
    return POLYAD_OK;
}
