EXTRA_DIST += tests/manual/run tests/manual/main.py tests/manual/pages.py tests/manual/inputs.py tests/manual/scripts.py \
	tests/manual/programs.py tests/manual/mentions.py tests/manual/unrun.py tests/manual/stand-ins \
	tests/manual/hosts/host.h tests/manual/hosts/one_process.c.in tests/manual/hosts/graphs.c.in \
	tests/manual/hosts/ranks.c.in

if NATIVE_BUILD
TESTS += tests/manual/run
AM_TESTS_ENVIRONMENT += export MATIO_CPPFLAGS='$(MATIO_CPPFLAGS)';
endif
