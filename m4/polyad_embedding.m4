dnl What embedding needs beyond C, all of it optional: a Fortran compiler, and for the tests C++ and ThreadSanitizer.
AC_DEFUN([POLYAD_EMBEDDING], [
    AC_ARG_VAR([FC], [the Fortran compiler; with FC=no, the module is installed only as source])
    AC_CHECK_TOOL([FC], [gfortran], [no])
    AM_CONDITIONAL([HAVE_FORTRAN], [test "$FC" != no])
    AC_ARG_VAR([CXX], [the C++ compiler, with which the tests read the headers])
    AC_CHECK_TOOLS([CXX], [g++ c++], [c++])

    dnl It cannot be had beside AddressSanitizer, nor with every kernel's address space.
    AC_MSG_CHECKING([whether ThreadSanitizer works])
    saved_CFLAGS=$CFLAGS
    CFLAGS="$CFLAGS -fsanitize=thread"
    AC_RUN_IFELSE([AC_LANG_PROGRAM()], [have_tsan=yes], [have_tsan=no], [have_tsan=no])
    CFLAGS=$saved_CFLAGS
    AC_MSG_RESULT([$have_tsan])
    AM_CONDITIONAL([HAVE_THREAD_SANITIZER], [test $have_tsan = yes])
])
