/* What the codelets of als.h add up over their rows. This is C, CUDA and OpenCL C at once. */
#ifndef CODELETS_ALS_TALLY_H
#define CODELETS_ALS_TALLY_H

enum {
    TALLY_LOSS,    /* of the rows as written, with their penalty */
    TALLY_PENALTY, /* the ridge times their squared length */
    TALLY_ERROR,   /* of the rows as found, squared and unweighted; only conjugate gradients add to it */
    TALLY_UNCLEAR, /* rows that were too near singular for the quick solver */
    TALLY_COLUMNS
};

#endif
