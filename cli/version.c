#include "cli/about.h"

#include <polyad/build.h>
#include <stdio.h>

void print_version(void)
{
    printf("polyad %s\nbackends:", polyad_version());
    for (polyad_device kind = POLYAD_DEVICE_CPU; kind < POLYAD_DEVICE_ALL; kind++)
        if (polyad_has_backend(kind))
            printf(" %s", polyad_device_name(kind));
    int starpu[3];
    polyad_starpu_version(starpu);
    printf("\nMPI: %s\nStarPU: %d.%d.%d\n", polyad_has_mpi() ? "yes" : "no", starpu[0], starpu[1], starpu[2]);
}
