dnl Builds for several ranks if StarPU has its MPI part. Sets MPI_CPPFLAGS and MPI_LIBS, and extends UNBUILT_SOURCES.
AC_DEFUN([POLYAD_MPI], [
    AC_ARG_WITH([mpi], [AS_HELP_STRING([--without-mpi], [build for one process only, even if StarPU-MPI is there])])
    have_mpi=no
    AS_IF([test "$with_mpi" != no], [
        PKG_CHECK_MODULES([STARPU_MPI], [starpumpi-1.4], [
            PKG_CHECK_MODULES([MPI], [mpi-c], [have_mpi=yes], [
                PKG_CHECK_MODULES([MPI], [ompi-c], [have_mpi=yes], [
                    PKG_CHECK_MODULES([MPI], [mpich], [have_mpi=yes], [:])])])], [:])])
    AS_IF([test $have_mpi = yes], [
        MPI_CPPFLAGS="-DHAVE_MPI `echo " $MPI_CFLAGS" | sed 's/ -I/ -isystem /g'`"
        MPI_LIBS="$STARPU_MPI_LIBS $MPI_LIBS"
    ], [test "$with_mpi" = yes], [
        AC_MSG_ERROR([StarPU-MPI or MPI was not found. Add them to PKG_CONFIG_PATH, or set MPI_CFLAGS and MPI_LIBS.])
    ], [
        MPI_LIBS=
        UNBUILT_SOURCES="$UNBUILT_SOURCES|mpi"
    ])
    AM_CONDITIONAL([HAVE_MPI], [test $have_mpi = yes])
    AC_SUBST([MPI_CPPFLAGS])
])
