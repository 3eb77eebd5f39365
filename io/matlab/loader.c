#include "io/matlab/loader.h"

#include <dlfcn.h>
#include <pthread.h>

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

#define TEXT(words) #words
#define TEXT_OF(macro) TEXT(macro)

#define LOAD_FUNCTION(name) \
    if (!library || !(matio->name = (__typeof__(matio->name))dlsym(library, #name))) \
        return polyad_fail(POLYAD_ERROR_FILE, "MATLAB files need matio, which cannot be loaded: %s", dlerror());

polyad_status polyad_matio_enter(polyad_matio *matio)
{
    void *library = dlopen(TEXT_OF(MATIO_SONAME), RTLD_LAZY);
    MATIO_FUNCTIONS(LOAD_FUNCTION)
    pthread_mutex_lock(&turn);
    return POLYAD_OK;
}

void polyad_matio_leave(void)
{
    pthread_mutex_unlock(&turn);
}
