#include "codelets/qr.h"

#include "codelets/padded.h"

#include <sys/param.h>

enum {
    LINE_BYTES = 64
};

int64_t polyad_qr_padded(int64_t scalars, polyad_type type)
{
    int64_t line = LINE_BYTES / (int64_t)(type == POLYAD_F32 ? sizeof(float) : sizeof(double));
    return (scalars + line - 1) / line * line;
}

int64_t polyad_qr_factor_columns(const struct qr_arguments *arguments, polyad_type type)
{
    int64_t elements = (int64_t)arguments->columns + arguments->sides + (arguments->with_q ? arguments->window : 0);
    return polyad_qr_padded(elements * arguments->parts, type);
}

int64_t polyad_qr_work_scalars(const struct qr_arguments *arguments, const polyad_view *factors, bool with_square)
{
    int64_t square = arguments->columns * polyad_qr_padded(arguments->columns * arguments->parts, factors->type);
    return QR_WORK_ROWS * factors->columns + (with_square ? square : 0);
}

static polyad_status expect_factors(const polyad_call *call, int operand, int64_t count)
{
    const struct qr_arguments *arguments = call->arguments;
    polyad_type type = call->operands[0].type;
    POLYAD_TRY(polyad_expect_padded(call, 0));
    return polyad_expect(call, operand, type, count * arguments->columns, polyad_qr_factor_columns(arguments, type));
}

/* Factors, and after them their labels and bounds. */
static polyad_status expect_level(const polyad_call *call, int operand)
{
    const struct qr_arguments *arguments = call->arguments;
    polyad_type type = call->operands[0].type;
    int64_t count = call->operands[operand + QR_LABELS].rows;
    POLYAD_TRY(expect_factors(call, operand, count));
    POLYAD_TRY(polyad_expect(call, operand + QR_LABELS, POLYAD_I32, count, QR_ORDER + arguments->columns));
    return polyad_expect(call, operand + QR_BOUNDS, type, count, polyad_qr_padded(QR_BOUND_COUNT, type));
}

static polyad_status check_reveal(const polyad_call *call)
{
    return expect_level(call, QR_FACTORS);
}

static polyad_status check_root(const polyad_call *call)
{
    const struct qr_arguments *arguments = call->arguments;
    polyad_type type = call->operands[0].type;
    int64_t last = arguments->first + call->operands[QR_LABELS].rows - 1;
    int64_t samples = last * arguments->span * arguments->stride + arguments->window;
    POLYAD_TRY(expect_level(call, QR_FACTORS));
    return polyad_expect(call, QR_SAMPLES, type, MAX(samples, call->operands[QR_SAMPLES].rows),
                         polyad_qr_padded((arguments->columns + arguments->sides) * arguments->parts, type));
}

static polyad_status check_child(const polyad_call *call)
{
    POLYAD_TRY(check_root(call));
    return expect_level(call, QR_PARENT_FACTORS);
}

/* Of going `times` over every factor, with a multiplication and an addition for each element. */
static polyad_cost passes_cost(const polyad_call *call, int factors, double times)
{
    const struct qr_arguments *arguments = call->arguments;
    return (polyad_cost){.flops = 2 * times * arguments->parts * view_elements(&call->operands[factors]),
                         .bytes = view_bytes(&call->operands[factors])};
}

static polyad_cost adding_cost(const polyad_call *call)
{
    const struct qr_arguments *arguments = call->arguments;
    int added = arguments->parent_span ? (arguments->parent_span - arguments->span) * arguments->stride
                                       : arguments->window - (arguments->span - 1) * arguments->stride;
    return passes_cost(call, QR_FACTORS, added + 1);
}

static polyad_cost cholesky_cost(const polyad_call *call)
{
    return passes_cost(call, QR_FACTORS, ((const struct qr_arguments *)call->arguments)->columns / 6.0);
}

/* A rank usually carries over from the parent. */
static polyad_cost reveal_cost(const polyad_call *call)
{
    const struct qr_arguments *arguments = call->arguments;
    if (arguments->pivoting == QR_PIVOTED && !arguments->parent_span)
        return passes_cost(call, QR_FACTORS, arguments->columns);
    return (polyad_cost){.bytes = view_bytes(&call->operands[QR_LABELS])};
}

#define MADE \
    {"factors", POLYAD_WRITE}, {"labels", POLYAD_WRITE}, {"bounds", POLYAD_WRITE}, \
    { \
        "samples", POLYAD_READ \
    }
#define PARENTS {"parents", POLYAD_READ}, {"parents' labels", POLYAD_READ}, {"parents' bounds", POLYAD_READ},

const polyad_codelet polyad_codelet_qr_panel = {.name = "qr panel",
                                                .parameters = {MADE},
                                                .argument_bytes = sizeof(struct qr_arguments),
                                                .check = check_root,
                                                .cost = adding_cost};

const polyad_codelet polyad_codelet_qr_adapt = {.name = "qr adapt",
                                                .parameters = {MADE, PARENTS},
                                                .argument_bytes = sizeof(struct qr_arguments),
                                                .check = check_child,
                                                .cost = adding_cost};

const polyad_codelet polyad_codelet_qr_gram = {.name = "qr gram",
                                               .parameters = {MADE},
                                               .argument_bytes = sizeof(struct qr_arguments),
                                               .check = check_root,
                                               .cost = adding_cost};

const polyad_codelet polyad_codelet_qr_gram_adapt = {.name = "qr gram adapt",
                                                     .parameters = {MADE, PARENTS},
                                                     .argument_bytes = sizeof(struct qr_arguments),
                                                     .check = check_child,
                                                     .cost = adding_cost};

const polyad_codelet polyad_codelet_qr_cholesky = {.name = "qr cholesky",
                                                   .parameters = {MADE, PARENTS},
                                                   .argument_bytes = sizeof(struct qr_arguments),
                                                   .check = check_child,
                                                   .cost = cholesky_cost};

const polyad_codelet polyad_codelet_qr_reveal = {
    .name = "qr reveal",
    .parameters = {{"factors", POLYAD_UPDATE}, {"labels", POLYAD_UPDATE}, {"bounds", POLYAD_UPDATE}},
    .argument_bytes = sizeof(struct qr_arguments),
    .check = check_reveal,
    .cost = reveal_cost};

static polyad_status check_solve(const polyad_call *call)
{
    const struct qr_arguments *arguments = call->arguments;
    const polyad_view *out = &call->operands[QR_SOLVE_OUT];
    int64_t count = call->operands[QR_SOLVE_LABELS].rows;
    int64_t columns = polyad_qr_padded(arguments->columns * arguments->parts, out->type);
    int64_t vectors = MAX(arguments->sides, out->rows / MAX(count, 1));
    for (int plain = 0; plain < 2; plain++) {
        POLYAD_TRY(expect_factors(call, plain ? QR_SOLVE_PLAIN_FACTORS : QR_SOLVE_FACTORS, count));
        POLYAD_TRY(polyad_expect(call, plain ? QR_SOLVE_PLAIN_LABELS : QR_SOLVE_LABELS, POLYAD_I32, count,
                                 QR_ORDER + arguments->columns));
    }
    POLYAD_TRY(polyad_expect(call, QR_SOLVE_STEERING, out->type,
                             MAX(vectors - arguments->sides, call->operands[QR_SOLVE_STEERING].rows), columns));
    return polyad_expect(call, QR_SOLVE_OUT, out->type, count * vectors, columns);
}

static polyad_cost solve_cost(const polyad_call *call)
{
    return passes_cost(call, QR_SOLVE_FACTORS,
                       (double)call->operands[QR_SOLVE_OUT].rows / (double)call->operands[QR_SOLVE_LABELS].rows);
}

const polyad_codelet polyad_codelet_qr_solve = {.name = "qr solve",
                                                .parameters = {{"out", POLYAD_WRITE},
                                                               {"labels", POLYAD_READ},
                                                               {"steering", POLYAD_READ},
                                                               {"factors", POLYAD_READ},
                                                               {"plain labels", POLYAD_READ},
                                                               {"plain factors", POLYAD_READ}},
                                                .argument_bytes = sizeof(struct qr_arguments),
                                                .check = check_solve,
                                                .cost = solve_cost};

static polyad_status check_basis(const polyad_call *call)
{
    const struct qr_arguments *arguments = call->arguments;
    polyad_type type = call->operands[0].type;
    int64_t count = call->operands[1].rows / arguments->columns;
    POLYAD_TRY(expect_factors(call, 1, count));
    return polyad_expect(call, 0, type, count * arguments->window,
                         polyad_qr_padded(arguments->columns * arguments->parts, type));
}

const polyad_codelet polyad_codelet_qr_basis = {.name = "qr basis",
                                                .parameters = {{"out", POLYAD_WRITE}, {"factors", POLYAD_READ}},
                                                .argument_bytes = sizeof(struct qr_arguments),
                                                .check = check_basis};
