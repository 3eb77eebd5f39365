pkginclude_HEADERS += include/polyad/fortran.h fortran/polyad.f90
libcore_la_SOURCES += fortran/message.c

# The module has only types and interfaces, so its object is not needed. The .mod suits only the compiler that made it.
if HAVE_FORTRAN
nodist_include_HEADERS = polyad.mod
CLEANFILES += polyad.mod fortran/polyad.o
polyad.mod: fortran/polyad.f90
	$(AM_V_GEN)$(MKDIR_P) fortran && $(FC) -c $(srcdir)/fortran/polyad.f90 -o fortran/polyad.o && touch $@
endif
