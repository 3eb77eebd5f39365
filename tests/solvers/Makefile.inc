test_programs += tests/solvers/solvers
tests_solvers_solvers_SOURCES = tests/solvers/problem.c tests/solvers/problem.h tests/solvers/properties.c
tests_solvers_solvers_LDADD = tests/libsupport.la
