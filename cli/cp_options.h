/* The options of cp and nmf, and how they become the library's. */
#ifndef CLI_CP_OPTIONS_H
#define CLI_CP_OPTIONS_H

#include "cli/options.h"

#include <polyad/cp.h>

typedef struct cp_settings {
    integer_list ranks; /* none, one, or the two ends of a range */
    int64_t iterations, seed, starts;
    double tolerance;
    const char *initial;
    uint32_t held_modes, nonnegative_modes;
    bool nonnegative, no_acceleration;
    real_list l1, l2;
    int solver, schedule, inverse;
    integer_list grid;
} cp_settings;

extern cp_settings cp_given;
extern const command_option cp_options[];

/* Refuses options that contradict each other. */
polyad_status check_cp_settings(void);

/* --grid, as the library takes it. */
void copy_grid(int grid[POLYAD_MAX_ORDER]);

/* Fills in all that the settings decide, and refuses those that do not suit a tensor of this order. */
polyad_status apply_cp_settings(int order, polyad_cp_options *options);

static inline uint32_t all_modes(int order)
{
    return (UINT32_C(1) << order) - 1;
}

#endif
