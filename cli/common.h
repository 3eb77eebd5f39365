/* The options that several subcommands share, and what follows from them. */
#ifndef CLI_COMMON_H
#define CLI_COMMON_H

#include "cli/options.h"

#include <polyad/io.h>
#include <polyad/ranks.h>

enum {
    ABSENT_ZERO,
    ABSENT_MISSING
};

typedef struct common_settings {
    int64_t threads;
    const char *scheduler;
    int device;
    uint32_t gpus;
    int64_t gpu_megabytes;
    int precision; /* a polyad_type */
    const char *output;
    const char *trace;
    const char *checkpoint;
    double checkpoint_seconds;
    int index_base; /* -1: told from the file */
    int absent;     /* ABSENT_ZERO or ABSENT_MISSING */
    const char *format, *array, *columns;
    integer_list shape;
    int order, header; /* -1, or one less than the library's choice */
    bool json;
    bool quiet;
} common_settings;

extern common_settings common;

extern const command_option solver_options[];     /* how to compute, and where the model goes */
extern const command_option checkpoint_options[]; /* for solvers that iterate */
extern const command_option device_options[];     /* where to compute */
extern const command_option json_options[];       /* for subcommands that report */
extern const command_option reading_options[];    /* for those that read a tensor */
extern const command_option absent_options[];     /* for those to which absent entries matter */
extern const command_option general_options[];

enum {
    MAX_DEVICES = 1 + 2 * POLYAD_MAX_GPUS
};

/* Refuses options that need another. */
polyad_status check_common_settings(void);

polyad_status create_context(polyad_context **context);

/* The same with the other ranks, if mpirun started several. */
polyad_status create_shared_context(polyad_context **context);

/* For one device of the list, whatever --device says. */
polyad_status create_context_on(const polyad_device_info *device, polyad_context **context);

polyad_read_options read_options(void);

#endif
