AC_PREREQ([2.69])
AC_INIT([tracemill], [1.1.0])
AC_SUBST([RELEASE_DATE], [2026-12-31])
AC_CONFIG_SRCDIR([include/tracemill.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AC_PROG_AWK
AC_PROG_LN_S
AM_PROG_AR
LT_INIT([disable-static])
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR

PKG_CHECK_MODULES([REQUIRED],
    [zlib libzstd liblzma expat libelf libdw libarchive jansson yajl libxxhash libutf8proc])
PKG_CHECK_MODULES([REPORT], [libpng])
AC_SEARCH_LIBS([sqrt], [m])
AC_SEARCH_LIBS([pthread_create], [pthread])

TRACEMILL_OPTIONAL([freetype], [FREETYPE], [labels in PNG flame graphs],
    [PKG_CHECK_MODULES([FREETYPE], [freetype2 fontconfig], [found=yes], [found=no])])
TRACEMILL_OPTIONAL([capstone], [CAPSTONE], [disassembly],
    [PKG_CHECK_MODULES([CAPSTONE], [capstone], [found=yes], [found=no])])
TRACEMILL_OPTIONAL([libiberty], [LIBIBERTY], [demangling of C++ and Rust names],
    [AC_CHECK_HEADER([libiberty/demangle.h],
        [AC_CHECK_LIB([iberty], [cplus_demangle], [found=yes LIBIBERTY_LIBS=-liberty])])
     AC_SUBST([LIBIBERTY_LIBS])])

# Intel's cores from Skylake to Comet Lake run a jump slowly if it crosses a 32-byte boundary.
AC_MSG_CHECKING([whether the assembler can align jumps])
given_CFLAGS=$CFLAGS
TUNING_CFLAGS=-Wa,-mbranches-within-32B-boundaries
CFLAGS="$CFLAGS $TUNING_CFLAGS"
AC_COMPILE_IFELSE([AC_LANG_PROGRAM()], [AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no]); TUNING_CFLAGS=])
CFLAGS=$given_CFLAGS
AC_SUBST([TUNING_CFLAGS])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make compiler warnings errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR_CFLAGS], [-Werror])])

PKG_CHECK_MODULES([CHECK], [check], [have_check=yes], [have_check=no])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])
AC_CHECK_PROG([BATS], [bats], [bats])
AM_CONDITIONAL([HAVE_BATS], [test -n "$BATS"])
AS_IF([test "$have_check" = no || test -z "$BATS"],
      [AC_MSG_WARN([without Check and bats, 'make check' leaves tests out])])
AC_CHECK_PROG([LOWDOWN], [lowdown], [lowdown])
AM_CONDITIONAL([HAVE_LOWDOWN], [test -n "$LOWDOWN"])
AM_CONDITIONAL([HAVE_MANUAL], [test -n "$LOWDOWN" || test -f "$srcdir/man/tracemill.1"])
AM_COND_IF([HAVE_MANUAL], [], [AC_MSG_WARN([without lowdown, no manual pages are built])])

AC_CONFIG_FILES([Makefile tracemill.pc])
AC_OUTPUT
