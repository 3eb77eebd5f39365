dnl MATLAB files are read and written if matio is there. It is loaded at run time, so only its header and the name of
dnl its shared library are needed. Sets MATIO_CPPFLAGS, and extends UNBUILT_SOURCES.
AC_DEFUN([POLYAD_MATIO], [
    AC_ARG_WITH([matio], [AS_HELP_STRING([--without-matio], [do not read or write MATLAB files])])
    matio_soname=
    AS_IF([test "$with_matio" != no && $PKG_CONFIG --exists 'matio >= 1.5.20'], [
        matio_soname=`$OBJDUMP -p "\`$PKG_CONFIG --variable=libdir matio\`/libmatio.so" | sed -n 's/ *SONAME *//p'`])
    AS_IF([test -n "$matio_soname"],
        [MATIO_CPPFLAGS="`$PKG_CONFIG --cflags-only-I matio` -DMATIO_SONAME=$matio_soname"],
        [test "$with_matio" = yes], [AC_MSG_ERROR([matio 1.5.20 or later was not found.])],
        [UNBUILT_SOURCES="$UNBUILT_SOURCES|io/matlab/(loader|read|write)"])
    AM_CONDITIONAL([HAVE_MATIO], [test -n "$matio_soname"])
    AC_SUBST([MATIO_CPPFLAGS])
])
