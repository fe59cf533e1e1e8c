# Each tests/unit/NAME.c is a program, and each tests/cli/NAME.bats a script. Both speak TAP.
UNIT_TESTS = \
	tests/unit/api \
	tests/unit/arch \
	tests/unit/cuts \
	tests/unit/external_sort \
	tests/unit/import \
	tests/unit/inference \
	tests/unit/java \
	tests/unit/latency \
	tests/unit/model \
	tests/unit/native \
	tests/unit/perfdata \
	tests/unit/pictures \
	tests/unit/pprof \
	tests/unit/recording \
	tests/unit/short_name \
	tests/unit/slot_times \
	tests/unit/timed_range_map \
	tests/unit/verdicts \
	tests/unit/views

CLI_TESTS = \
	tests/cli/android-views-use.bats \
	tests/cli/annotate.bats \
	tests/cli/app-gate.bats \
	tests/cli/atrace.bats \
	tests/cli/binder-locks.bats \
	tests/cli/callgrind.bats \
	tests/cli/check.bats \
	tests/cli/chrome.bats \
	tests/cli/ci.bats \
	tests/cli/classic-damage.bats \
	tests/cli/classic.bats \
	tests/cli/commands.bats \
	tests/cli/companions.bats \
	tests/cli/convert.bats \
	tests/cli/damaged-bytes.bats \
	tests/cli/debug-files.bats \
	tests/cli/diff.bats \
	tests/cli/dmtrace-input.bats \
	tests/cli/exports.bats \
	tests/cli/faults.bats \
	tests/cli/filters.bats \
	tests/cli/first-minute.bats \
	tests/cli/flame.bats \
	tests/cli/fleets.bats \
	tests/cli/folded-dialects.bats \
	tests/cli/folded.bats \
	tests/cli/gate.bats \
	tests/cli/graph.bats \
	tests/cli/heap.bats \
	tests/cli/host-files.bats \
	tests/cli/hprof.bats \
	tests/cli/idle.bats \
	tests/cli/info.bats \
	tests/cli/inlined.bats \
	tests/cli/java.bats \
	tests/cli/limits.bats \
	tests/cli/loss-reach.bats \
	tests/cli/manual-samples.bats \
	tests/cli/manual.bats \
	tests/cli/native-names.bats \
	tests/cli/outputs.bats \
	tests/cli/page-comparison.bats \
	tests/cli/page-timeline.bats \
	tests/cli/page-use.bats \
	tests/cli/page.bats \
	tests/cli/perf-script.bats \
	tests/cli/perfdata.bats \
	tests/cli/perfetto-corpus.bats \
	tests/cli/perfetto-damage.bats \
	tests/cli/perfetto-losses.bats \
	tests/cli/perfetto-weights.bats \
	tests/cli/perfetto.bats \
	tests/cli/pictures-live.bats \
	tests/cli/pprof.bats \
	tests/cli/qtrace.bats \
	tests/cli/qtrace_views.bats \
	tests/cli/record.bats \
	tests/cli/recorders.bats \
	tests/cli/recording-calls.bats \
	tests/cli/recording-file.bats \
	tests/cli/recording-pages.bats \
	tests/cli/recording-views.bats \
	tests/cli/runaway.bats \
	tests/cli/simpleperf.bats \
	tests/cli/startups-jank.bats \
	tests/cli/states.bats \
	tests/cli/stored.bats \
	tests/cli/stray-text.bats \
	tests/cli/symbols.bats \
	tests/cli/table-names.bats \
	tests/cli/tables.bats \
	tests/cli/tests.bats \
	tests/cli/unfinished-gate.bats \
	tests/cli/unwind.bats \
	tests/cli/views.bats \
	tests/cli/wait-chains.bats \
	tests/cli/wide-text.bats \
	tests/cli/wrong-kernel.bats \
	tests/cli/zip.bats

# tests/cli and tests/unit are not taken whole, since the build writes there.
EXTRA_DIST += $(CLI_TESTS) $(srcdir)/tests/cli/*.bash $(srcdir)/tests/cli/*.c \
	$(srcdir)/tests/cli/*.proto $(srcdir)/tests/cli/*.py \
	tests/allowed-skips.txt tests/bench tests/browser tests/fuzz tests/installed.sh

TESTS =
TEST_EXTENSIONS = .bats
TAP_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
LOG_DRIVER = $(TAP_DRIVER)
BATS_LOG_DRIVER = $(TAP_DRIVER)
BATS_LOG_COMPILER = $(BATS) --tap --print-output-on-failure
AM_TESTS_ENVIRONMENT = \
	export TRACEMILL_BUILD='$(abs_builddir)' TRACEMILL_TESTDATA='$(abs_srcdir)/testdata';

if HAVE_CHECK
check_LTLIBRARIES = libtest.la
libtest_la_SOURCES = tests/unit/support/main.c tests/unit/support/profiles.c \
	tests/unit/support/profiles.h tests/unit/support/scratch_trace.c \
	tests/unit/support/scratch_trace.h tests/unit/support/test.h
libtest_la_LIBADD = $(CHECK_LIBS)
# For every program that names no libraries of its own: the unit tests.
LDADD = libtest.la libreport.la libcore.la

tests_unit_api_LDADD = libtest.la libtracemill.la libcore.la
check_PROGRAMS = $(UNIT_TESTS)
TESTS += $(UNIT_TESTS)
endif

if HAVE_BATS
TESTS += $(CLI_TESTS)
endif

installcheck-local:
	CC='$(CC) $(CFLAGS) $(LDFLAGS)' DESTDIR='$(DESTDIR)' srcdir='$(srcdir)' bindir='$(bindir)' \
		libdir='$(libdir)' pkgconfigdir='$(pkgconfigdir)' completiondir='$(completiondir)' \
		mandir='$(mandir)' MANUAL='$(dist_man_MANS)' $(SHELL) $(srcdir)/tests/installed.sh
