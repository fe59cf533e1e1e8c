# Each page is built from the Markdown file of its name. The tarball has both.
MANUAL = \
	man/bb2sym.1 \
	man/bb_dump.1 \
	man/bbprof.1 \
	man/check_trace.1 \
	man/exc_dump.1 \
	man/libtracemill.3 \
	man/post_trace.1 \
	man/profile_pid.1 \
	man/profile_trace.1 \
	man/q2dm.1 \
	man/read_pid.1 \
	man/read_trace.1 \
	man/tracedmdump.1 \
	man/tracemill-accuracy.7 \
	man/tracemill-android.7 \
	man/tracemill-atrace.5 \
	man/tracemill-budgets.5 \
	man/tracemill-check.1 \
	man/tracemill-chrome.5 \
	man/tracemill-ci.7 \
	man/tracemill-convert.1 \
	man/tracemill-counting.7 \
	man/tracemill-diff.1 \
	man/tracemill-dmtrace.5 \
	man/tracemill-flame.1 \
	man/tracemill-fleets.7 \
	man/tracemill-folded.5 \
	man/tracemill-graph.1 \
	man/tracemill-hacking.7 \
	man/tracemill-hprof.5 \
	man/tracemill-html.7 \
	man/tracemill-inference.7 \
	man/tracemill-info.1 \
	man/tracemill-ipc.7 \
	man/tracemill-java.7 \
	man/tracemill-long-runs.7 \
	man/tracemill-notes.7 \
	man/tracemill-perf-data.5 \
	man/tracemill-perf-script.5 \
	man/tracemill-perfetto.5 \
	man/tracemill-performance.7 \
	man/tracemill-pprof.5 \
	man/tracemill-qtools.7 \
	man/tracemill-qtrace.5 \
	man/tracemill-record.1 \
	man/tracemill-recording.5 \
	man/tracemill-report.1 \
	man/tracemill-simpleperf.5 \
	man/tracemill-slices.7 \
	man/tracemill-speedscope.5 \
	man/tracemill-startups.7 \
	man/tracemill-symbols.7 \
	man/tracemill-tests.7 \
	man/tracemill-views.7 \
	man/tracemill-waits.7 \
	man/tracemill.1
EXTRA_DIST += $(MANUAL:=.md) man/images
MAINTAINERCLEANFILES = $(MANUAL)

if HAVE_MANUAL
dist_man_MANS = $(MANUAL)
endif

if HAVE_LOWDOWN
$(MANUAL): $(MANUAL:=.md) configure.ac scripts/man-page.awk
	$(AM_V_GEN)$(MKDIR_P) man && page=$(@F) && \
	troff=$$($(LOWDOWN) -s -Tman --out-no-smarty --parse-no-intraemph --parse-no-super \
		-M "title=$${page%.*}" -M "section=$${page##*.}" -M "source=$(PACKAGE_STRING)" \
		-M "date=$(RELEASE_DATE)" $(srcdir)/$@.md) && \
	printf '%s\n' "$$troff" | $(AWK) -f $(srcdir)/scripts/man-page.awk >$@
endif
