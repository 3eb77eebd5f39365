#include "graphs/cp/cosines.h"

#include "graphs/ranges.h"
#include "graphs/tensor.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

struct products {
    const polyad_cp_model *a, *b;
    int mode;
    double *out;
};

static polyad_status multiply_part(void *argument, int64_t part, struct range columns)
{
    (void)part;
    const struct products *products = argument;
    const polyad_cp_model *a = products->a;
    const polyad_cp_model *b = products->b;
    int64_t rank = a->rank;
    memset(products->out + columns.begin * rank, 0, (size_t)(range_length(columns) * rank) * sizeof(double));
    for (int64_t i = 0; i < a->shape[products->mode]; i++) {
        for (int64_t r = columns.begin; r < columns.end; r++) {
            double left = real_at(a->factors[products->mode], a->type, i * rank + r);
            for (int64_t s = 0; s < rank; s++)
                products->out[r * rank + s] += left * real_at(b->factors[products->mode], b->type, i * rank + s);
        }
    }
    return POLYAD_OK;
}

polyad_status polyad_factor_products(polyad_context *context, const polyad_cp_model *a, const polyad_cp_model *b,
                                     int mode, double *out)
{
    struct parts parts = polyad_parts(context, a->rank, 8 * (double)(a->shape[mode] * a->rank));
    return polyad_for_each_part(context, "factor products", parts, multiply_part, &(struct products){a, b, mode, out});
}

double polyad_column_length(const polyad_cp_model *model, int mode, int64_t column)
{
    double sum = 0;
    for (int64_t i = 0; i < model->shape[mode]; i++) {
        double value = real_at(model->factors[mode], model->type, i * model->rank + column);
        sum += value * value;
    }
    return sqrt(sum);
}

polyad_status polyad_component_size(const polyad_cp_model *model, int64_t component, double *size)
{
    *size = model->weights ? model->weights[component] : 1;
    for (int mode = 0; mode < model->order; mode++)
        *size *= polyad_column_length(model, mode, component);
    return isfinite(*size) ? POLYAD_OK
                           : polyad_fail(POLYAD_ERROR_INPUT,
                                         "the norm of the model's component %" PRId64 " is not finite", component + 1);
}

/* `room` holds a square and a row. */
static polyad_status multiply_by_mode(polyad_context *context, const polyad_cp_model *a, const polyad_cp_model *b,
                                      int mode, double *between, double *room)
{
    int64_t rank = a->rank;
    double *lengths = room + rank * rank;
    POLYAD_TRY(polyad_factor_products(context, a, b, mode, room));
    for (int64_t s = 0; s < rank; s++)
        lengths[s] = polyad_column_length(b, mode, s);
    for (int64_t r = 0; r < rank; r++) {
        double length = polyad_column_length(a, mode, r);
        for (int64_t s = 0; s < rank; s++)
            between[r * rank + s] *=
                length > 0 && lengths[s] > 0 ? fmax(-1, fmin(1, room[r * rank + s] / length / lengths[s])) : 0;
    }
    return POLYAD_OK;
}

static int sign_of(double value)
{
    return (value > 0) - (value < 0);
}

polyad_status polyad_find_cosines(polyad_context *context, const polyad_cp_model *a, const polyad_cp_model *b,
                                  struct cosines *cosines)
{
    int64_t rank = a->rank;
    POLYAD_TRY(polyad_allocate(&cosines->between, rank * (2 * rank + 3), sizeof(double), "the components' cosines"));
    cosines->sizes[0] = cosines->between + rank * rank;
    cosines->sizes[1] = cosines->sizes[0] + rank;
    for (int64_t r = 0; r < rank; r++) {
        POLYAD_TRY(polyad_component_size(a, r, &cosines->sizes[0][r]));
        POLYAD_TRY(polyad_component_size(b, r, &cosines->sizes[1][r]));
    }
    for (int64_t r = 0; r < rank; r++)
        for (int64_t s = 0; s < rank; s++)
            cosines->between[r * rank + s] = sign_of(cosines->sizes[0][r]) * sign_of(cosines->sizes[1][s]);
    for (int64_t r = 0; r < 2 * rank; r++)
        cosines->sizes[0][r] = fabs(cosines->sizes[0][r]);
    for (int mode = 0; mode < a->order; mode++)
        POLYAD_TRY(multiply_by_mode(context, a, b, mode, cosines->between, cosines->sizes[1] + rank));
    return POLYAD_OK;
}

double polyad_norm_from_cosines(const struct cosines *cosines, int64_t rank)
{
    const double *sizes = cosines->sizes[0];
    double largest = 0, squares = 0;
    for (int64_t r = 0; r < rank; r++)
        largest = fmax(largest, sizes[r]);
    for (int64_t i = 0; i < rank * rank && largest > 0; i++)
        squares += sizes[i / rank] / largest * (sizes[i % rank] / largest) * cosines->between[i];
    return largest * sqrt(fmax(squares, 0));
}
