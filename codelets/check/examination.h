/* Checking the built-in codelets: a graph with a node or more of each, and what plain loops say they should give. */
#ifndef CODELETS_CHECK_EXAMINATION_H
#define CODELETS_CHECK_EXAMINATION_H

#include <polyad/plan.h>

enum {
    MOST_CHECK_MATRICES = 432,
    MOST_CHECK_NODES = 105
};

/* An operand. A codelet's output is compared with `expected`, which starts as a copy of its first values. */
struct specimen {
    polyad_view view;
    polyad_data *data;
    void *first_values;
    double *expected;
    int64_t node;        /* that writes it, or -1 */
    double tolerance;    /* as a share of the largest expected value */
    bool lower_triangle; /* is all that is compared */
};

struct examination {
    polyad_graph *graph;
    polyad_type type;
    int64_t rank, columns, rows;
    uint64_t random_state;
    polyad_status status; /* the first failure to allocate */
    struct specimen specimens[MOST_CHECK_MATRICES];
    int specimen_count;
    const polyad_codelet *codelets[MOST_CHECK_NODES]; /* of each node */
    int node_count;
};

double polyad_check_random(struct examination *examination);

/* Random values in the first `filled` columns and zeros in the rest. It has no rows if memory ran out. */
struct specimen *polyad_check_matrix(struct examination *examination, polyad_type type, int64_t rows, int64_t columns,
                                     int64_t filled);

/* Adds a node. The specimens that it writes must have their expected values, and are compared to this tolerance. */
void polyad_check_node(struct examination *examination, const polyad_codelet *codelet, const void *arguments,
                       double tolerance, struct specimen *const *operands);

/* Adds the nodes of the solvers' built-in codelets. */
void polyad_check_add_cases(struct examination *examination);
void polyad_check_add_qr_cases(struct examination *examination);

/* Those of codelets/update.h. */
void polyad_check_add_updates(struct examination *examination);
/* Those of codelets/rows.h. The systems are for the entries and factors of an MTTKRP's operands, which end in NULL. */
struct entry_format;
void polyad_check_add_row_systems(struct examination *examination, const struct entry_format *format,
                                  struct specimen *const *mttkrp);
void polyad_check_add_row_solves(struct examination *examination);

/* One examination, of tall matrices of this shape. Keeps in `results` each codelet's worst, and counts new ones. */
polyad_status polyad_check_shape_on(polyad_context *context, polyad_type type, int64_t rank, int64_t rows,
                                    polyad_check_result results[MOST_CHECK_NODES], int *result_count);

static inline double *expected_at(const struct specimen *specimen, int64_t row, int64_t column)
{
    return &specimen->expected[row * specimen->view.columns + column];
}

/* Sets an element's first value, rounded to its type, and so the expected one. */
void polyad_check_set(struct specimen *specimen, int64_t row, int64_t column, double value);

#endif
