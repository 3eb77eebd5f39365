/* The curves that algorithms and users add to a trace, each in a fixed amount of memory. */
#include "runtime/trace/trace.h"

#include <math.h>
#include <polyad/ranks.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

enum {
    NAME_BYTES = 128,
    MOST_COLUMNS = 8,
    MOST_ROWS = 256
};

typedef double point[2];

/* Stores the lowest and the highest of some points, in their order. `pair` may be among them. */
static void keep_extremes(point *pair, point *points, int count)
{
    int low = 0, high = 0;
    for (int i = 1; i < count; i++) {
        low = points[i][1] < points[low][1] ? i : low;
        high = points[i][1] >= points[high][1] ? i : high;
    }
    memmove(pair[0], points[MIN(low, high)], sizeof(point));
    memmove(pair[1], points[MAX(low, high)], sizeof(point));
}

static void extend(polyad_trace_curve *curve, struct thinning *thinning, double x, double y)
{
    if (thinning->given == 0 || x <= thinning->last_x) {
        *thinning = (struct thinning){.stretch = 2};
        curve->count = 0;
    }
    thinning->last_x = x;
    if (thinning->given == thinning->stretch * POLYAD_TRACE_MAX_POINTS / 2) {
        for (int i = 0; i < POLYAD_TRACE_MAX_POINTS / 2; i += 2)
            keep_extremes(&curve->points[i], &curve->points[2 * i], 4);
        curve->count /= 2;
        thinning->stretch *= 2;
    }
    if (thinning->given++ % thinning->stretch < 2) {
        memcpy(curve->points[curve->count++], (point){x, y}, sizeof(point));
        return;
    }
    point *pair = &curve->points[curve->count - 2];
    keep_extremes(pair, (point[]){{pair[0][0], pair[0][1]}, {pair[1][0], pair[1][1]}, {x, y}}, 3);
}

static const char *or_empty(const char *name)
{
    return name ? name : "";
}

/* Its place, or -1 if there is no room. The latest curve is the likeliest. */
static int64_t find_curve(struct trace *trace, const polyad_plot *plot, const char *name)
{
    for (int64_t i = trace->curves.count - 1; i >= 0; i--)
        if (strcmp(trace->text.items + trace->curves.items[i].name, name) == 0 &&
            strcmp(trace->text.items + trace->curves.items[i].title, or_empty(plot->title)) == 0)
            return i;
    if (trace->curves.count == MOST_CURVES ||
        LIST_APPEND(trace->curves, (polyad_trace_curve){.title = polyad_trace_name(trace, or_empty(plot->title)),
                                                        .x_name = polyad_trace_name(trace, or_empty(plot->x_name)),
                                                        .y_name = polyad_trace_name(trace, or_empty(plot->y_name)),
                                                        .name = polyad_trace_name(trace, name)}) != POLYAD_OK)
        return -1;
    return trace->curves.count - 1;
}

void polyad_trace_point(polyad_context *context, const polyad_plot *plot, double x, double y, const char *format, ...)
{
    struct trace *trace = context->trace;
    if (!trace || !isfinite(x) || !isfinite(y))
        return;
    char name[NAME_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);
    pthread_mutex_lock(&trace->lock);
    int64_t curve = find_curve(trace, plot, name);
    if (curve >= 0)
        extend(&trace->curves.items[curve], &trace->thinnings[curve], x, y);
    pthread_mutex_unlock(&trace->lock);
}

static void plot_column(struct trace *trace, const char *title, polyad_view matrix, int column)
{
    char name[NAME_BYTES];
    snprintf(name, sizeof name, "column %d", column + 1);
    int64_t curve = find_curve(trace, &(polyad_plot){title, "row", "value"}, name);
    for (int64_t row = 0; curve >= 0 && row < matrix.rows; row += howmany(matrix.rows, MOST_ROWS)) {
        int64_t place = row * matrix.stride + column;
        double value = matrix.type == POLYAD_F32 ? ((float *)matrix.address)[place] : ((double *)matrix.address)[place];
        if (isfinite(value))
            extend(&trace->curves.items[curve], &trace->thinnings[curve], (double)row + 1, value);
    }
}

void polyad_trace_columns(polyad_context *context, polyad_view matrix, const char *title_format, ...)
{
    struct trace *trace = context->trace;
    if (!trace || polyad_context_rank(context) > 0 || (matrix.type != POLYAD_F64 && matrix.type != POLYAD_F32))
        return;
    char title[NAME_BYTES];
    va_list arguments;
    va_start(arguments, title_format);
    vsnprintf(title, sizeof title, title_format, arguments);
    va_end(arguments);
    pthread_mutex_lock(&trace->lock);
    for (int column = 0; column < MIN(matrix.columns, MOST_COLUMNS); column++)
        plot_column(trace, title, matrix, column);
    pthread_mutex_unlock(&trace->lock);
}
