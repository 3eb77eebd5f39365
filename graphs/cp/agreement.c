/* How alike two models are. Their components are paired by the Hungarian method, with shortest augmenting paths. */
#include "graphs/cp/cosines.h"
#include "graphs/cp/model.h"

#include <math.h>
#include <string.h>

/* A column of the scores. One more than there are stands for the row that is being placed. */
struct column {
    int64_t row; /* paired with it, or -1 */
    int64_t previous;
    double price, row_price, distance;
    bool reached;
};

/* Reaches `from`, and returns the nearest column that is left, after moving the prices so that its distance is 0. */
static int64_t reach(const double *scores, int64_t rank, struct column *columns, int64_t from)
{
    int64_t nearest = -1;
    columns[from].reached = true;
    for (int64_t s = 0; s < rank; s++) {
        if (columns[s].reached)
            continue;
        double distance = columns[from].row_price + columns[s].price - scores[columns[from].row * rank + s];
        if (distance < columns[s].distance) {
            columns[s].distance = distance;
            columns[s].previous = from;
        }
        if (nearest < 0 || columns[s].distance < columns[nearest].distance)
            nearest = s;
    }
    double step = columns[nearest].distance;
    for (struct column *column = columns; column <= columns + rank; column++) {
        column->distance -= step;
        column->price += column->reached ? step : 0;
        column->row_price -= column->reached ? step : 0;
    }
    return nearest;
}

static void place_row(const double *scores, int64_t rank, struct column *columns, int64_t row)
{
    for (int64_t s = 0; s < rank; s++) {
        columns[s].distance = INFINITY;
        columns[s].reached = false;
    }
    columns[rank] = (struct column){.row = row};
    int64_t end = rank;
    while (columns[end].row >= 0)
        end = reach(scores, rank, columns, end);
    for (; end != rank; end = columns[end].previous) {
        columns[end].row = columns[columns[end].previous].row;
        columns[end].row_price = columns[columns[end].previous].row_price;
    }
}

static polyad_status best_mean(const double *scores, int64_t rank, double *mean)
{
    struct column *columns = NULL;
    POLYAD_TRY(polyad_allocate(&columns, rank + 1, sizeof *columns, "a pairing of components"));
    for (int64_t s = 0; s < rank; s++)
        columns[s].row = -1;
    for (int64_t row = 0; row < rank; row++)
        place_row(scores, rank, columns, row);
    double sum = 0;
    for (int64_t s = 0; s < rank; s++)
        sum += scores[columns[s].row * rank + s];
    *mean = sum / (double)rank;
    polyad_free(columns);
    return POLYAD_OK;
}

/* Opposite components are no less alike than unrelated ones, and two that have vanished are the same. */
static double score(double cosine, double size, double other_size)
{
    double larger = fmax(size, other_size);
    return larger > 0 ? fmax(cosine, 0) * fmin(size, other_size) / larger : 1;
}

polyad_status polyad_cp_agreement(polyad_context *context, const polyad_cp_model *a, const polyad_cp_model *b,
                                  double *agreement)
{
    POLYAD_TRY(polyad_check_model(a, "the first model"));
    POLYAD_TRY(polyad_check_model(b, "the second model"));
    if (a->order != b->order || a->rank != b->rank ||
        memcmp(a->shape, b->shape, (size_t)a->order * sizeof *a->shape) != 0)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "only models of one shape and rank can be compared");
    struct cosines cosines = {0};
    polyad_status status = polyad_find_cosines(context, a, b, &cosines);
    for (int64_t i = 0; status == POLYAD_OK && i < a->rank * a->rank; i++)
        cosines.between[i] = score(cosines.between[i], cosines.sizes[0][i / a->rank], cosines.sizes[1][i % a->rank]);
    if (status == POLYAD_OK)
        status = best_mean(cosines.between, a->rank, agreement);
    polyad_free(cosines.between);
    return status;
}
