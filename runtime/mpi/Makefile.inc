pkginclude_HEADERS += include/polyad/ranks.h
runtime_libruntime_la_CPPFLAGS += $(MPI_CPPFLAGS)
runtime_libruntime_la_SOURCES += \
	runtime/mpi/exchanges.c \
	runtime/mpi/launch.c \
	runtime/mpi/owners.c \
	runtime/mpi/ranks.c \
	runtime/mpi/rounds.c \
	runtime/mpi/sharing.h \
	runtime/mpi/traffic.c runtime/mpi/traffic.h \
	runtime/mpi/world.h

if HAVE_MPI
pkginclude_HEADERS += include/polyad/mpi.h
runtime_libruntime_la_SOURCES += runtime/mpi/communicator.c runtime/mpi/communicator.h runtime/mpi/courier.c
endif
