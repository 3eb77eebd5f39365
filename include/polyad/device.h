/* The hardware that graphs can run on. */
#ifndef POLYAD_DEVICE_H
#define POLYAD_DEVICE_H

#include <polyad/status.h>

#define POLYAD_MAX_GPUS 16

/* A kind of hardware, or a way to choose among the kinds. */
typedef enum polyad_device {
    POLYAD_DEVICE_AUTO, /* the CPU or one real GPU, whichever should finish first */
    POLYAD_DEVICE_CPU,
    POLYAD_DEVICE_CUDA,
    POLYAD_DEVICE_OPENCL,
    POLYAD_DEVICE_ALL /* the CPU and every GPU of one kind together; rounding then differs from run to run */
} polyad_device;

/* "auto", "cpu", "cuda", "opencl" or "all". */
POLYAD_API const char *polyad_device_name(polyad_device device);

/* An amount of work. It is an estimate, for choosing devices and the size of tasks. */
typedef struct polyad_cost {
    double flops;
    double bytes;         /* passed over, beyond a core's own cache */
    double fetched_bytes; /* scattered reads, as the bytes that a CPU core would pass over in the same time */
} polyad_cost;

/* One device, as polyad_context_devices finds it. */
typedef struct polyad_device_info {
    polyad_device kind; /* CPU, CUDA or OPENCL */
    int number;         /* from 1 within its kind; 0 if there is none of the kind */
    char name[128];
    char problem[256];    /* why it cannot be used, or empty */
    bool is_processor;    /* the CPU, also where OpenCL stands in front of it */
    int64_t memory_bytes; /* of a GPU, that plans may use */

    /* One worker's nominal speed. It only steers choices. */
    polyad_cost per_second;
    double seconds_per_call;
    int64_t reserved[8];
} polyad_device_info;

/* The time that one worker should take over one call. */
POLYAD_API double polyad_device_seconds(const polyad_device_info *device, polyad_cost cost);

/* What a job amounts to, for choosing where to run it. */
typedef struct polyad_job_size {
    polyad_cost cost;      /* of one pass */
    double passes;         /* expected */
    double written_bytes;  /* that must fit a GPU's memory */
    double constant_bytes; /* that can stream through it */
} polyad_job_size;

/* Where a plan runs. Nodes that a GPU's backend lacks run on the CPU in any case. */
typedef struct polyad_placement {
    polyad_device device;    /* never AUTO */
    uint32_t gpus;           /* bit n - 1 for number n */
    int workers;             /* that share the nodes */
    polyad_device_info info; /* of the GPU with the least memory, or else of the CPU */
} polyad_placement;

#endif
