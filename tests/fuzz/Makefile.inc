# `make check` compiles the targets, and tests/formats runs each on its seeds.
check_LTLIBRARIES += tests/fuzz/libtargets.la tests/fuzz/libmain.la
tests_fuzz_libtargets_la_SOURCES = tests/fuzz/ratings.c tests/fuzz/seeds.c tests/fuzz/targets.c tests/fuzz/targets.h
tests_fuzz_libmain_la_SOURCES = tests/fuzz/main.c

# `make fuzz` runs each under libFuzzer, ASan and UBSan, in its own folder of fuzz/. Only the readers are built anew.
FUZZ_CC = clang-14
FUZZ_FLAGS = -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
FUZZ_TARGETS = text binary archive table ratings
FUZZ_SECONDS = 600
fuzzed_sources = $(filter-out io/trace/% io/%parts.c,$(filter io/%.c,$(libcore_la_SOURCES))) \
	$(filter %.c,$(tests_fuzz_libtargets_la_SOURCES) $(tests_fuzz_libmain_la_SOURCES))
fuzzed_objects = $(fuzzed_sources:%.c=fuzz/objects/%.o)

fuzz/objects/%.o: %.c $(wildcard $(srcdir)/io/*.h $(srcdir)/io/*/*.h $(srcdir)/tests/fuzz/*.h $(srcdir)/include/polyad/*.h)
	@$(MKDIR_P) $(@D)
	$(AM_V_CC)$(FUZZ_CC) -std=gnu11 $(AM_CPPFLAGS) $(FUZZ_FLAGS) -c -o $@ $<

# The first definition of a name wins: main.c's allocator, and the readers above.
fuzz/fuzzer: $(fuzzed_objects) libcore.la
	$(AM_V_CCLD)$(FUZZ_CC) $(FUZZ_FLAGS) -Wl,--allow-multiple-definition -o $@ $(fuzzed_objects) .libs/libcore.a \
		$(PRIVATE_LIBS) $(RUN_PATHS)

fuzz: fuzz/fuzzer
	for target in $(FUZZ_TARGETS); do \
		$(MKDIR_P) fuzz/$$target/corpus && (cd fuzz/$$target && POLYAD_FUZZ_TARGET=$$target ../fuzzer corpus \
			-max_total_time=$(FUZZ_SECONDS) -timeout=25 -print_final_stats=1) || exit; \
	done
