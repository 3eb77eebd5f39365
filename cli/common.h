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
    int index_base; /* -1: told from the file */
    int absent;     /* ABSENT_ZERO or ABSENT_MISSING */
    const char *format, *array, *columns;
    integer_list shape;
    int order, header; /* -1, or one less than the library's choice */
    bool json;
    bool quiet;
} common_settings;

extern common_settings common;

extern const command_option solver_options[];  /* how to compute, and where the model goes */
extern const command_option device_options[];  /* where to compute */
extern const command_option json_options[];    /* for subcommands that report */
extern const command_option reading_options[]; /* for those that read a tensor */
extern const command_option absent_options[];  /* for those to which absent entries matter */
extern const command_option general_options[];

enum {
    MAX_DEVICES = 1 + 2 * POLYAD_MAX_GPUS
};

polyad_status create_context(polyad_context **context);

/* The same with the other ranks, if mpirun started several. */
polyad_status create_shared_context(polyad_context **context);

/* For one device of the list, whatever --device says. */
polyad_status create_context_on(const polyad_device_info *device, polyad_context **context);

polyad_read_options read_options(void);

/* Whether `output` exists and is the file `input`, which may be "-". */
bool is_same_file(const char *output, const char *input);

/* Fails if `output` is not NULL, and cannot be written or is the file `input`. */
polyad_status check_output(const char *output, const char *input);

/* What messages call a path. */
const char *input_name(const char *path);

/* Puts the file's name before the message if `status` says that its content is at fault. */
polyad_status blame_file(polyad_status status, const char *path);

/* The same for a tensor that was refused. If that is for two entries at one place, it names their lines. */
polyad_status blame_tensor(polyad_status status, const char *path, const polyad_tensor_file *file);

#endif
