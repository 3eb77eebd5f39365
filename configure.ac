AC_INIT([polyad], [1.0.0])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects -Wall -Wno-portability])
AM_SILENT_RULES([yes])

dnl The library's interface, as libtool's current:revision:age. It moves apart from the release number.
AC_SUBST([LIBRARY_VERSION], [1:0:1])

dnl Sorting a tensor is plain loops over any index type, which only this level specialises and vectorises.
: ${CFLAGS="-g -O3"}
AC_PROG_CC
AM_PROG_AR
dnl One set of position-independent objects serves both libraries.
LT_INIT([pic-only])
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR

PKG_CHECK_MODULES([STARPU], [starpu-1.4 >= 1.4.0], [],
    [AC_MSG_ERROR([StarPU 1.4 was not found. Add it to PKG_CONFIG_PATH, or let ./quickstart build it.])])
dnl Warnings in StarPU's and CUDA's headers are not ours, and a private StarPU must be found at run time.
STARPU_CFLAGS=`$PKG_CONFIG --cflags-only-I starpu-1.4 | sed 's/^-I/-isystem /; s/ -I/ -isystem /g'`
AC_SUBST([RUN_PATHS], ["-Wl,-rpath,`$PKG_CONFIG --variable=libdir starpu-1.4`"])
POLYAD_DEVICE_LIBRARIES
POLYAD_MPI

PKG_CHECK_MODULES([DEPENDENCIES], [hwloc >= 2 openblas lapacke zlib libzip])
PKG_CHECK_MODULES([JANSSON], [jansson])
POLYAD_MATIO
AC_CHECK_HEADER([Random123/philox.h], [], [AC_MSG_ERROR([The Random123 headers were not found.])])
PKG_CHECK_MODULES([CHECK], [check], [have_check=yes], [have_check=no])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])
AC_SUBST([PRIVATE_LIBS], ["$MPI_LIBS $STARPU_LIBS $DEVICE_LIBS $DEPENDENCIES_LIBS $JANSSON_LIBS -lpthread -lm"])

AM_CONDITIONAL([NATIVE_BUILD], [test "$cross_compiling" != yes])
AM_CONDITIONAL([X86_64], [test "$host_cpu" = x86_64])
POLYAD_EMBEDDING

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

AC_CONFIG_FILES([Makefile polyad.pc])
AC_OUTPUT
