/* What every codelet of codelets/qr.h is told. This is C, CUDA and OpenCL C at once. */
#ifndef CODELETS_QR_ARGUMENTS_H
#define CODELETS_QR_ARGUMENTS_H

/* The operands of the codelets that make factors, as far as each has them. */
enum {
    QR_FACTORS,
    QR_LABELS,
    QR_BOUNDS,
    QR_SAMPLES,
    QR_PARENT_FACTORS,
    QR_PARENT_LABELS,
    QR_PARENT_BOUNDS
};

/* The operands of qr_solve. */
enum {
    QR_SOLVE_OUT,
    QR_SOLVE_LABELS,
    QR_SOLVE_STEERING,
    QR_SOLVE_FACTORS,
    QR_SOLVE_PLAIN_LABELS,
    QR_SOLVE_PLAIN_FACTORS
};

/* A row of labels. From QR_ORDER on, it gives the stream's column for each column of the factor. */
enum {
    QR_RANK,
    QR_FINITE,
    QR_ORDER
};

/* In place of a rank: this pivoted factor is undefined, because the plain ones of all its windows will do. */
enum {
    QR_UNNEEDED = -1
};

/* A row of bounds. Adding rows to a factor cannot lower a singular value, so the lower bounds stay true. */
enum {
    QR_NORM,     /* at least the largest singular value: Frobenius, until pivoting resets it to an estimate of that */
    QR_LARGEST,  /* at most the largest singular value */
    QR_DISTANCE, /* at most the distance of any of the first `rank` columns from the span of the others among them */
    QR_REACH,    /* with QR_PIVOTED_IF_DEFICIENT, at least the Frobenius norm of any of its windows */
    QR_BOUND_COUNT
};

enum {
    QR_UNPIVOTED,
    QR_PIVOTED,
    QR_PIVOTED_IF_DEFICIENT /* if any of its windows may be, by the diagonal or a condition estimate */
};

enum {
    /* A factor's workspace is so many rows like its own, and for some codelets then a square. */
    QR_WORK_ROWS = 4,
    /* The most samples that one sweep over a factor adds to it. */
    QR_SWEEP_ROWS = 16
};

struct qr_arguments {
    double tolerance, noise_floor; /* the threshold is the first times the largest singular value, plus the second */
    double loading;                /* added to the diagonal of every Gram matrix */
    int parts;                     /* scalars in an element: 2 if it is complex */
    int columns;                   /* of the stream */
    int sides;                     /* right-hand sides, which follow those columns in samples and factors */
    int with_q;                    /* factors go on with Qᴴ: sample t is in column t % window of that */
    int window, stride;

    /* Factor i of a level holds the samples that windows i * span to (i + 1) * span - 1 share. */
    int span, first;               /* of the factors that a call makes */
    int parent_span, first_parent; /* of their parents; a span of 0 if they have none */

    int pivoting;
    int recompute_norms; /* at every pivot, and not only after cancellation */
    int is_result;       /* the factors go to the caller, so what is below their diagonals must be zero */
    int unused;          /* leaves no padding for compilers to disagree on */
};

#endif
