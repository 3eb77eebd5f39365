dnl Sets DEVICE_LIBS to the CUDA and OpenCL libraries that StarPU was built with, and extends RUN_PATHS.
AC_DEFUN([POLYAD_DEVICE_LIBRARIES], [
    saved_CPPFLAGS=$CPPFLAGS
    CPPFLAGS="$CPPFLAGS $STARPU_CFLAGS"
    AC_CHECK_DECL([STARPU_USE_CUDA], [have_cuda=yes], [have_cuda=no], [#include <starpu_config.h>])
    AC_CHECK_DECL([STARPU_USE_OPENCL], [have_opencl=yes], [have_opencl=no], [#include <starpu_config.h>])
    CPPFLAGS=$saved_CPPFLAGS

    DEVICE_LIBS=
    AS_IF([test $have_cuda = yes], [
        for option in `$PKG_CONFIG --static --libs-only-L starpu-1.4`; do
            folder=${option#-L}
            AS_IF([test -e "$folder/libcudart.so"], [DEVICE_LIBS="-L$folder" RUN_PATHS="$RUN_PATHS -Wl,-rpath,$folder"])
        done
        DEVICE_LIBS="$DEVICE_LIBS -lcudart"])
    AS_IF([test $have_opencl = yes], [DEVICE_LIBS="$DEVICE_LIBS -lOpenCL"])
    AC_SUBST([DEVICE_LIBS])
])
