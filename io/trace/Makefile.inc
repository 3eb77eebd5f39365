pkginclude_HEADERS += include/polyad/trace.h

noinst_LTLIBRARIES += io/libtrace.la
libcore_la_LIBADD += io/libtrace.la
io_libtrace_la_CPPFLAGS = $(AM_CPPFLAGS) $(JANSSON_CFLAGS)
io_libtrace_la_SOURCES = io/trace/dot.c io/trace/html.c io/trace/json_stream.c io/trace/json_stream.h \
	io/trace/links.c io/trace/links.h io/trace/perfetto.c io/trace/write.c io/trace/writers.h
nodist_io_libtrace_la_SOURCES = io/trace/page.c
CLEANFILES += io/trace/page.c

page_parts = io/trace/page/style.css io/trace/page/text.js io/trace/page/model.js io/trace/page/tracks.js \
	io/trace/page/painter.js io/trace/page/timeline.js io/trace/page/inspector.js io/trace/page/tables.js \
	io/trace/page/plots.js io/trace/page/graph.js io/trace/page/main.js
EXTRA_DIST += io/trace/page/index.html io/trace/page/inline.awk $(page_parts)

io/trace/page.c: io/trace/page/index.html io/trace/page/inline.awk $(page_parts)
	@$(MKDIR_P) $(@D)
	$(AM_V_GEN){ echo 'const unsigned char polyad_trace_page[] = {'; \
		(cd $(srcdir)/io/trace/page && $(AWK) -f inline.awk index.html) | od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g'; \
		echo '0};'; } >$@
