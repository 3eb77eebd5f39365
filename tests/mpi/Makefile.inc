EXTRA_DIST += tests/mpi/mpirun

if HAVE_MPI
test_programs += tests/mpi/mpi
tests_mpi_mpi_SOURCES = tests/mpi/cases.c tests/mpi/cp.c tests/mpi/launch.h tests/cli/run.c tests/io/files.c
tests_mpi_mpi_CPPFLAGS = $(AM_CPPFLAGS) $(JANSSON_CFLAGS) $(MATIO_CPPFLAGS)
tests_mpi_mpi_LDADD = tests/libsupport.la $(JANSSON_LIBS)
EXTRA_tests_mpi_mpi_DEPENDENCIES = tests/mpi/host$(EXEEXT)

check_PROGRAMS += tests/mpi/host
tests_mpi_host_SOURCES = tests/mpi/host.c tests/mpi/host.h tests/mpi/host_cp.c tests/mpi/host_faults.c \
	tests/mpi/host_graphs.c tests/mpi/host_setup.c
tests_mpi_host_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_CPPFLAGS) $(STARPU_CFLAGS)
tests_mpi_host_LDADD = libcore.la
tests_mpi_host_SOURCES += tests/mpi/host_qr.c
tests_mpi_host_SOURCES += tests/mpi/host_als.c
tests_mpi_mpi_SOURCES += tests/mpi/qr.c
tests_mpi_mpi_SOURCES += tests/mpi/als.c
tests_mpi_host_SOURCES += tests/mpi/host_files.c
tests_mpi_mpi_SOURCES += tests/mpi/files.c
endif
