/* The host's OpenMP runtime. polyad links none, so each of these is NULL unless the host has one. */
#ifndef RUNTIME_OPENMP_H
#define RUNTIME_OPENMP_H

__attribute__((weak)) int omp_get_proc_bind(void);
__attribute__((weak)) int omp_get_num_places(void);
__attribute__((weak)) int omp_get_place_num_procs(int place);
__attribute__((weak)) void omp_get_place_proc_ids(int place, int *processors);
__attribute__((weak)) int omp_get_max_threads(void);
__attribute__((weak)) void omp_set_num_threads(int threads);

#endif
