# Each tests/unit/NAME.c is a program, and each tests/cli/NAME.bats a script. Both speak TAP.
EXTRA_DIST += tests
TESTS =
CLI_TESTS += tests/cli/manual.bats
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
LDADD = libtest.la libcore.la

check_PROGRAMS = $(UNIT_TESTS)
TESTS += $(UNIT_TESTS)
endif

if HAVE_BATS
TESTS += $(CLI_TESTS)
endif

installcheck-local:
	CC='$(CC)' $(srcdir)/tests/installed.sh '$(srcdir)' '$(DESTDIR)$(bindir)' '$(DESTDIR)$(libdir)' \
		'$(DESTDIR)$(pkgconfigdir)' '$(DESTDIR)$(datadir)'
