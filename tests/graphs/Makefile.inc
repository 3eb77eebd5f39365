test_programs += tests/graphs/cp
tests_graphs_cp_LDADD = tests/libsupport.la
tests_graphs_cp_SOURCES = \
	tests/graphs/cases.c tests/graphs/cases.h \
	tests/graphs/constraints.c \
	tests/graphs/dense.c \
	tests/graphs/edges.c \
	tests/graphs/iterates.c \
	tests/graphs/layout.c \
	tests/graphs/real_data.c \
	tests/graphs/sample_start.c tests/graphs/summary.c \
	tests/graphs/subgraph.c \
	tests/graphs/textbook.c
