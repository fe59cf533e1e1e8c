# TRACEMILL_OPTIONAL(name, PREFIX, feature, check)
# Adds --without-NAME. The check sets found=yes, which defines HAVE_PREFIX.
AC_DEFUN([TRACEMILL_OPTIONAL], [
AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [leave out $3])], [], [with_$1=check])
found=no
AS_IF([test "$with_$1" != no], [$4])
AS_IF([test "$found" = yes], [AC_DEFINE([HAVE_$2], [1], [Define to build $3.])],
      [test "$with_$1" = yes], [AC_MSG_ERROR([--with-$1 was given, but it is not installed])],
      [AC_MSG_NOTICE([building without $1, so without $3])])
])
