ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/include -I$(srcdir) $(DEPENDENCIES_CFLAGS) $(DEVICE_CPPFLAGS)
AM_CFLAGS = -std=gnu11 -pthread -fvisibility=hidden -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	-Wformat=2 -Wvla $(WERROR)
AM_LDFLAGS = $(RUN_PATHS)

pkginclude_HEADERS = include/polyad/codelet.h include/polyad/context.h include/polyad/cp.h include/polyad/device.h \
	include/polyad/graph.h include/polyad/io.h include/polyad/memory.h include/polyad/plan.h include/polyad/polyad.h \
	include/polyad/planted.h include/polyad/qr.h include/polyad/qr_io.h include/polyad/status.h include/polyad/tensor.h
CLEANFILES =
pkgconfig_DATA = polyad.pc
# By their files, since the build makes folders of the same names.
EXTRA_DIST = LICENSE CHANGELOG.md README.md quickstart build-aux/build-starpu $(wildcard $(srcdir)/doc/*.*) \
	$(wildcard $(srcdir)/examples/*.*)
AM_DISTCHECK_CONFIGURE_FLAGS = PKG_CONFIG_PATH='$(PKG_CONFIG_PATH)' CC='$(CC)' CFLAGS='$(CFLAGS)' NVCCFLAGS='$(NVCCFLAGS)'

# Each folder adds itself to the core. The command, tests and benchmarks link the core, so that they need no
# installed library and can reach what libpolyad hides.
noinst_LTLIBRARIES = libcore.la
libcore_la_SOURCES =
libcore_la_LIBADD = $(PRIVATE_LIBS)

lib_LTLIBRARIES = libpolyad.la
libpolyad_la_SOURCES =
libpolyad_la_LIBADD = libcore.la
libpolyad_la_LDFLAGS = $(AM_LDFLAGS) -version-info $(LIBRARY_VERSION) -no-undefined

include runtime/Makefile.inc
include runtime/mpi/Makefile.inc
include codelets/Makefile.inc
include backends/Makefile.inc
include graphs/Makefile.inc
include graphs/als/Makefile.inc
include io/Makefile.inc
include cli/Makefile.inc
include fortran/Makefile.inc
include io/ratings/Makefile.inc
include io/trace/Makefile.inc
include tests/Makefile.inc
include bench/Makefile.inc

# For .ci/lint: how to compile any source, and a pattern for those that this machine has no toolkit for.
.PHONY: lint-flags unbuilt-sources
lint-flags:
	@echo -std=gnu11 -Wall -Wextra -D_GNU_SOURCE -Iinclude -I. $(DEPENDENCIES_CFLAGS) $(STARPU_CFLAGS) \
		$(DEVICE_CPPFLAGS) $(MPI_CPPFLAGS) $(MATIO_CPPFLAGS) \
		-DINSTRUCTION_SET=baseline -DVECTOR_BYTES=16 -DPOLYAD_VERSION=__FILE__
unbuilt-sources:
	@echo '$(UNBUILT_SOURCES)'
