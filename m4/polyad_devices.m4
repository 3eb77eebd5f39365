dnl Builds a backend for each kind of GPU that StarPU was built for. polyad needs those libraries in any case, to tell
dnl StarPU how many devices it will find. Sets DEVICE_CPPFLAGS, DEVICE_LIBS and UNBUILT_SOURCES, and extends RUN_PATHS.
AC_DEFUN([POLYAD_DEVICE_LIBRARIES], [
    saved_CPPFLAGS=$CPPFLAGS
    CPPFLAGS="$CPPFLAGS $STARPU_CFLAGS"
    AC_CHECK_DECL([STARPU_USE_CUDA], [have_cuda=yes], [have_cuda=no], [#include <starpu_config.h>])
    AC_CHECK_DECL([STARPU_USE_OPENCL], [have_opencl=yes], [have_opencl=no], [#include <starpu_config.h>])
    CPPFLAGS=$saved_CPPFLAGS

    AC_ARG_VAR([NVCC], [the CUDA compiler])
    AC_ARG_VAR([NVCCFLAGS], [its flags; by default, code for sm_80 and sm_90, and PTX for later GPUs])
    DEVICE_CPPFLAGS= DEVICE_LIBS= UNBUILT_SOURCES='^-'
    AS_IF([test $have_cuda = yes], [
        AC_PATH_PROG([NVCC], [nvcc], [], [$PATH$PATH_SEPARATOR/usr/local/cuda/bin])
        AS_IF([test -z "$NVCC"], [AC_MSG_ERROR([This StarPU was built with CUDA, but nvcc was not found. Set NVCC.])])
        : ${NVCCFLAGS='-O2 -lineinfo --threads=2 -arch=compute_80 -code=sm_80,sm_90,compute_80'}
        toolkit=`readlink -f "$NVCC" | sed 's,/bin/[[^/]]*$,,'`
        DEVICE_CPPFLAGS=-DHAVE_CUDA
        AS_IF([test -e "$toolkit/lib64/libcudart.so"], [
            DEVICE_CPPFLAGS="$DEVICE_CPPFLAGS -isystem $toolkit/include"
            DEVICE_LIBS="-L$toolkit/lib64"
            RUN_PATHS="$RUN_PATHS -Wl,-rpath,$toolkit/lib64"])
        DEVICE_LIBS="$DEVICE_LIBS -lcudart -ldl"
    ], [UNBUILT_SOURCES="$UNBUILT_SOURCES|cuda"])
    AS_IF([test $have_opencl = yes], [
        DEVICE_CPPFLAGS="$DEVICE_CPPFLAGS -DHAVE_OPENCL"
        DEVICE_LIBS="$DEVICE_LIBS -lOpenCL"
    ], [UNBUILT_SOURCES="$UNBUILT_SOURCES|opencl"])

    AM_CONDITIONAL([HAVE_CUDA], [test $have_cuda = yes])
    AM_CONDITIONAL([HAVE_OPENCL], [test $have_opencl = yes])
    AC_SUBST([DEVICE_CPPFLAGS])
    AC_SUBST([DEVICE_LIBS])
    AC_SUBST([UNBUILT_SOURCES])
])
