bin_PROGRAMS = polyad
polyad_SOURCES = \
	cli/about.h \
	cli/als.c \
	cli/als_report.c \
	cli/als_run.h \
	cli/command.h \
	cli/common.c cli/common.h \
	cli/completion.c \
	cli/convert.c \
	cli/cp.c \
	cli/cp_compare.c cli/cp_compare.h \
	cli/cp_grid.c cli/cp_grid.h \
	cli/cp_options.c cli/cp_options.h \
	cli/cp_report.c cli/cp_report.h \
	cli/cp_run.c cli/cp_run.h \
	cli/devices.c \
	cli/files.c cli/files.h \
	cli/info.c \
	cli/interrupt.c cli/interrupt.h \
	cli/json.c cli/json.h \
	cli/main.c \
	cli/manual.c \
	cli/messages.c cli/messages.h \
	cli/options.c cli/options.h \
	cli/predict.c \
	cli/predict_ratings.c \
	cli/qr.c \
	cli/qr_report.c \
	cli/qr_run.h \
	cli/random.c \
	cli/ratings.c cli/ratings.h \
	cli/recommend.c \
	cli/report.c cli/report.h \
	cli/tracing.c cli/tracing.h \
	cli/tune.c \
	cli/tunings.c cli/tunings.h \
	cli/version.c
polyad_CPPFLAGS = $(AM_CPPFLAGS) $(JANSSON_CFLAGS)
polyad_LDADD = libcore.la $(JANSSON_LIBS)

# The command writes its own man pages and completion, so a build for another machine has none.
if NATIVE_BUILD
completiondir = $(datadir)/bash-completion/completions
completion_DATA = completion/polyad
noinst_DATA = man/polyad.1
CLEANFILES += completion/polyad man/polyad*.1

completion/polyad: polyad$(EXEEXT)
	@$(MKDIR_P) $(@D)
	$(AM_V_GEN)./polyad --bash-completion >$@.new && mv $@.new $@

man/polyad.1: polyad$(EXEEXT)
	@$(MKDIR_P) $(@D)
	$(AM_V_GEN)./polyad --man >$@.new && for name in $$(sed -n 's/^\.BR polyad.-\([a-z]*\) .*/\1/p' $@.new); do \
		./polyad --man $$name >$(@D)/polyad-$$name.1 || exit; done && mv $@.new $@

install-data-local: man/polyad.1
	$(MKDIR_P) '$(DESTDIR)$(mandir)/man1'
	$(INSTALL_DATA) man/polyad*.1 '$(DESTDIR)$(mandir)/man1'

uninstall-local: man/polyad.1
	for page in man/polyad*.1; do rm -f '$(DESTDIR)$(mandir)/man1/'"$${page#man/}"; done
endif
