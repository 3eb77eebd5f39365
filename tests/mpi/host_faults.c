/* What goes wrong on one rank in CP must end it on all. */
#include "tests/mpi/host.h"

#include <math.h>

enum fault {
    BAD_INDEX,
    BAD_VALUE,
    OTHER_SEED,
    OTHER_SHAPE,
    NO_MEMORY,
    FULL_DISK,
    INTERRUPTED,
    OVERLAP,
    FAULTS
};

static const struct {
    polyad_status status;
    const char *words;
} expected[FAULTS] = {{POLYAD_ERROR_INPUT, "entry 1 has the index 9 in mode 1, which runs from 0 to 8 (on rank 1)"},
                      {POLYAD_ERROR_INPUT, "entry 0 has the value inf, which is not a finite number (on rank 1)"},
                      {POLYAD_ERROR_ARGUMENT, "options or the model's rank are not as on rank 0 (on rank 1)"},
                      {POLYAD_ERROR_ARGUMENT, "shape, storage, value type or index base is not as on rank 0"},
                      {POLYAD_ERROR_MEMORY, "not enough memory for moving the tensor"},
                      {POLYAD_ERROR_FILE, "the disk is full"},
                      {POLYAD_OK, ""},
                      {POLYAD_ERROR_ARGUMENT, "overlap"}};

static polyad_status checkpoint(void *is_faulty, const polyad_cp_model *model)
{
    require(model->weights[0] > 0);
    return *(bool *)is_faulty ? polyad_fail(POLYAD_ERROR_FILE, "the disk is full") : POLYAD_OK;
}

static bool progress(void *is_faulty, const polyad_cp_progress *now)
{
    return !*(bool *)is_faulty || now->iteration < 2;
}

static void try_fault(polyad_context *context, enum fault fault)
{
    int rank = polyad_context_rank(context);
    bool is_faulty = rank == 1;
    int64_t rows[] = {rank, is_faulty && fault == BAD_INDEX ? 9 : rank + 1};
    int64_t columns[] = {0, 1};
    double values[] = {is_faulty && fault == BAD_VALUE ? INFINITY : 1, 2};
    polyad_tensor tensor = {.order = 2,
                            .shape = {9, 2 + (is_faulty && fault == OTHER_SHAPE)},
                            .entries = 2,
                            .indices = {rows, columns},
                            .index_type = POLYAD_I64,
                            .values = values};
    polyad_block block = {.shape = {1, 2}};
    if (fault == NO_MEMORY) {
        /* The block is never read: there is no room to send it from. */
        block.shape[0] = block.shape[1] = is_faulty << 20;
        tensor = (polyad_tensor){.order = 2, .shape = {1 << 20, 1 << 20}, .values = values};
    }
    if (fault == NO_MEMORY || fault == OVERLAP) {
        tensor.storage = POLYAD_DENSE_C;
        tensor.block = &block;
    }
    polyad_cp_options options;
    polyad_cp_options_init(&options);
    options.tolerance = 0;
    options.seed += is_faulty && fault == OTHER_SEED;
    options.checkpoint = fault == FULL_DISK ? checkpoint : NULL;
    options.progress = progress;
    options.user = &is_faulty;
    polyad_cp_model model;
    polyad_cp_report report;
    require_ok(polyad_cp_model_allocate(&model, 2, tensor.shape, 1, POLYAD_F64));
    require_failure(polyad_cp(context, &tensor, &options, &model, &report), expected[fault].status,
                    expected[fault].words);
    require(fault != INTERRUPTED || (report.interrupted && report.iterations == 2));
    polyad_cp_model_free(&model);
}

/* The model claims terabytes, and is refused before any of it is touched. */
static void try_a_huge_mode(polyad_context *context)
{
    int64_t index = 0;
    double value = 1;
    polyad_tensor tensor = {.order = 2,
                            .shape = {2000000000, 1},
                            .entries = 1,
                            .indices = {&index, &index},
                            .index_type = POLYAD_I64,
                            .values = &value};
    polyad_cp_model model;
    require_ok(polyad_cp_model_allocate(&model, 2, (int64_t[]){1, 1}, 1000, POLYAD_F64));
    model.shape[0] = tensor.shape[0];
    require_failure(polyad_cp(context, &tensor, NULL, &model, NULL), POLYAD_ERROR_MEMORY,
                    "the factors at this rank, for the 3 ranks of a machine");
    polyad_cp_model_free(&model);
}

void try_faults(polyad_context *context)
{
    for (enum fault fault = 0; fault < FAULTS; fault++)
        try_fault(context, fault);
    try_a_huge_mode(context);
}
