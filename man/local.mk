# MANUAL lists the pages, as man/NAME.SECTION. Each is built from man/NAME.SECTION.md.
EXTRA_DIST += man
MANUAL += man/tracemill.1 man/tracemill-convert.1 man/tracedmdump.1 man/q2dm.1 man/libtracemill.3 \
	man/tracemill-qtrace.5 man/tracemill-hacking.7 man/tracemill-performance.7

if HAVE_LOWDOWN
man_MANS = $(MANUAL)
CLEANFILES += $(MANUAL)

$(MANUAL): $(MANUAL:%=%.md)
	$(AM_V_GEN)$(MKDIR_P) man && page=$(@F) && \
	$(LOWDOWN) -s -Tman --out-no-smarty --parse-no-intraemph --parse-no-super \
		-M "title=$${page%.*}" -M "section=$${page##*.}" -M "source=$(PACKAGE_STRING)" \
		-M "date=$(PACKAGE_VERSION)" -o $@ $(srcdir)/$@.md
endif
