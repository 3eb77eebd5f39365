/* The formats are private to StarPU (src/core/perfmodel/perfmodel_bus.c); a test checks that it accepts them. */
#include "runtime/bus_model.h"

#include "runtime/backend.h"

#include <ftw.h>
#include <starpu.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

enum {
    LATENCY_MICROSECONDS = 10
};

static void write_config(FILE *file, const struct bus_model *model)
{
    const int counts[STARPU_NRAM] = {[STARPU_CPU_RAM] = model->numa_nodes,
                                     [STARPU_CUDA_RAM] = model->cuda_devices,
                                     [STARPU_OPENCL_RAM] = model->opencl_devices};
    fprintf(file, "%d\n", model->cores);
    for (int kind = STARPU_CPU_RAM; kind < STARPU_NRAM; kind++)
        fprintf(file, "%d\n", counts[kind]);
}

static void write_affinity_lines(FILE *file, int devices, int numa_nodes)
{
    for (int device = 0; device < devices; device++) {
        fprintf(file, "%d\t", device);
        for (int node = 0; node < numa_nodes; node++)
            fprintf(file, "%d\t", node);
        fputc('\n', file);
    }
}

static void write_affinity(FILE *file, const struct bus_model *model)
{
    fputs("# GPU\tNUMA0\t\n", file);
    write_affinity_lines(file, model->cuda_devices, model->numa_nodes);
    write_affinity_lines(file, model->opencl_devices, model->numa_nodes);
}

static void write_matrix(FILE *file, int figure)
{
    for (int from = 0; from < STARPU_MAXNODES; from++) {
        for (int to = 0; to < STARPU_MAXNODES; to++)
            fprintf(file, "%d\t", from == to ? 0 : figure);
        fputc('\n', file);
    }
}

static void write_bandwidth(FILE *file, const struct bus_model *model)
{
    (void)model;
    write_matrix(file, (int)(BUS_BYTES_PER_SECOND / 1e6));
}

static void write_latency(FILE *file, const struct bus_model *model)
{
    (void)model;
    write_matrix(file, LATENCY_MICROSECONDS);
}

static const struct {
    const char *suffix;
    void (*write)(FILE *file, const struct bus_model *model); /* NULL: it only has to exist */
} files[] = {{"config", write_config},   {"affinity", write_affinity}, {"bandwidth", write_bandwidth},
             {"latency", write_latency}, {"platform.xml", NULL},       {"platform.v4.xml", NULL}};

static bool write_files(const struct bus_model *model)
{
    char path[sizeof model->folder + 64];
    snprintf(path, sizeof path, "%s/bus", model->folder);
    if (mkdir(path, S_IRWXU) != 0)
        return false;
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        snprintf(path, sizeof path, "%s/bus/" BUS_MODEL_HOST ".%s", model->folder, files[i].suffix);
        FILE *file = fopen(path, "we");
        if (!file)
            return false;
        if (files[i].write)
            files[i].write(file, model);
        bool failed = ferror(file);
        if (fclose(file) != 0 || failed)
            return false;
    }
    return true;
}

polyad_status polyad_bus_model_write(struct bus_model *model)
{
    if (model->numa_nodes > STARPU_MAXNUMANODES)
        model->numa_nodes = STARPU_MAXNUMANODES;
    const char *parents[] = {getenv("TMPDIR"), "/tmp", "/dev/shm"};
    for (size_t i = 0; i < sizeof parents / sizeof *parents; i++) {
        if (!parents[i] || parents[i][0] != '/')
            continue;
        snprintf(model->folder, sizeof model->folder, "%s/polyad-XXXXXX", parents[i]);
        if (!mkdtemp(model->folder))
            continue;
        if (write_files(model))
            return POLYAD_OK;
        polyad_bus_model_remove(model);
    }
    return polyad_fail(POLYAD_ERROR_FILE, "StarPU needs a temporary folder to start: set TMPDIR to a writable one");
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

void polyad_bus_model_remove(const struct bus_model *model)
{
    nftw(model->folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}
