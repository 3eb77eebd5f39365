#include "backends/cuda/loader.h"

#include <dlfcn.h>

#define TEXT(number) #number
#define SONAME(name, major) "lib" name ".so." TEXT(major)

#define LOAD_FUNCTION(name) \
    if (!library || !(libraries->name = (__typeof__(libraries->name))dlsym(library, #name))) \
        return polyad_fail(POLYAD_ERROR_DEVICE, "a CUDA library cannot be loaded: %s", dlerror());

polyad_status polyad_cuda_load_blas(struct libraries *libraries)
{
    void *library = dlopen(SONAME("cublas", CUBLAS_VER_MAJOR), RTLD_LAZY);
    BLAS_FUNCTIONS(LOAD_FUNCTION)
    return POLYAD_OK;
}

polyad_status polyad_cuda_load_solver(struct libraries *libraries)
{
    void *library = dlopen(SONAME("cusolver", CUSOLVER_VER_MAJOR), RTLD_LAZY);
    SOLVER_FUNCTIONS(LOAD_FUNCTION)
    return POLYAD_OK;
}
