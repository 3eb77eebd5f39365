#include "io/matlab/loader.h"

#include <dlfcn.h>
#include <pthread.h>

enum {
    DEFAULT_ERROR_STACK = 0 /* H5E_DEFAULT */
};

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
    int (*get_printer)(int64_t stack, void **printer, void **argument) = dlsym(library, "H5Eget_auto2");
    bool prints = get_printer && get_printer(DEFAULT_ERROR_STACK, &matio->printer, &matio->printer_argument) >= 0;
    matio->set_printer = prints ? dlsym(library, "H5Eset_auto2") : NULL;
    if (matio->set_printer)
        matio->set_printer(DEFAULT_ERROR_STACK, NULL, NULL);
    return POLYAD_OK;
}

void polyad_matio_leave(const polyad_matio *matio)
{
    if (matio->set_printer)
        matio->set_printer(DEFAULT_ERROR_STACK, matio->printer, matio->printer_argument);
    pthread_mutex_unlock(&turn);
}
