# HEDDLE_MISSING(WHAT, DEBIAN-PACKAGE) notes a dependency, so that one run reports them all.
AC_DEFUN([HEDDLE_MISSING], [heddle_missing="$heddle_missing
  $1 (Debian package $2)"])

# HEDDLE_LIBRARY(VARIABLE, PKG-CONFIG-NAME, DEBIAN-PACKAGE)
AC_DEFUN([HEDDLE_LIBRARY], [PKG_CHECK_MODULES([$1], [$2], [], [HEDDLE_MISSING([$2], [$3])])])

# HEDDLE_TOOL_VARIABLE(VARIABLE, HELP) also takes a name on PATH, which AC_PATH_PROGS would ignore.
AC_DEFUN([HEDDLE_TOOL_VARIABLE], [
AC_ARG_VAR([$1], [$2])
AS_IF([test -n "$$1"], [
  heddle_tool=`command -v "$$1"` || AC_MSG_ERROR([$1=$$1 is not a program])
  AS_CASE([$heddle_tool], [/*], [$1=$heddle_tool], [$1=$PWD/$heddle_tool])
])
])

# HEDDLE_LLVM finds LLVM 19 or newer, and the clang of the same version.
AC_DEFUN([HEDDLE_LLVM], [
HEDDLE_TOOL_VARIABLE([LLVM_CONFIG], [llvm-config of LLVM 19 or newer])
HEDDLE_TOOL_VARIABLE([CLANG], [clang of the same version as LLVM])
AC_PATH_PROGS([LLVM_CONFIG], [m4_for([v], [19], [30], [1], [llvm-config-v ])llvm-config])
llvm_major=0
AS_IF([test -n "$LLVM_CONFIG"], [llvm_major=`"$LLVM_CONFIG" --version | cut -d. -f1`])
AS_IF([test "$llvm_major" -ge 19 && test -f "`"$LLVM_CONFIG" --includedir`/llvm-c/Core.h"], [
  LLVM_CFLAGS="-isystem `"$LLVM_CONFIG" --includedir`"
  LLVM_CXXFLAGS=`"$LLVM_CONFIG" --cxxflags`
  llvm_libdir=`"$LLVM_CONFIG" --libdir`
  LLVM_LIBS="-L$llvm_libdir -Wl,-rpath,$llvm_libdir `"$LLVM_CONFIG" --libs --system-libs | xargs`"
  AC_PATH_PROGS([CLANG], [clang], [], [`"$LLVM_CONFIG" --bindir`])
], [
  llvm_major=19
  HEDDLE_MISSING([LLVM 19 or newer], [llvm-19-dev])
])
AC_PATH_PROGS([CLANG], [clang-$llvm_major])
AS_IF([test -z "$CLANG"], [HEDDLE_MISSING([clang $llvm_major], [clang-$llvm_major])])
AC_SUBST([LLVM_CFLAGS])
AC_SUBST([LLVM_CXXFLAGS])
AC_SUBST([LLVM_LIBS])
AC_DEFINE_UNQUOTED([HD_CLANG], ["$CLANG"], [The clang that heddle-cc runs.])
AC_DEFINE_UNQUOTED([HD_LLVM_MAJOR], [$llvm_major], [The major version of LLVM and clang.])
])

# HEDDLE_HOST_TOOLCHAIN finds the flags that give clang the C and C++ libraries of g++, which links
# what clang compiles. Left alone, a clang from outside the system may use headers of its own.
AC_DEFUN([HEDDLE_HOST_TOOLCHAIN], [
gcc_target=`"$HOST_CXX" -dumpmachine`
gcc_prefix=`"$HOST_CXX" -print-libgcc-file-name | sed 's,/lib[[^/]]*/gcc/.*,,'`
AC_DEFINE_UNQUOTED([HD_GCC_TARGET], ["$gcc_target"], [The target triple of g++.])
AC_DEFINE_UNQUOTED([HD_GCC_PREFIX], ["$gcc_prefix"], [The prefix that g++ is installed under.])
])

# HEDDLE_LLVM_TRIAL(NEWEST-TESTED) tries a newer LLVM, or a clang of another version than LLVM.
AC_DEFUN([HEDDLE_LLVM_TRIAL], [
clang_major=`"$CLANG" -dumpversion | cut -d. -f1`
AS_IF([test "$llvm_major" -gt $1 || test "$clang_major" != "$llvm_major"], [
  llvm_pair="LLVM $llvm_major and clang $clang_major"
  AC_CACHE_CHECK([whether $llvm_pair work, by building and testing a copy], [heddle_cv_llvm_works], [
    heddle_cv_llvm_works=yes
    llvm_failure=`LLVM_CONFIG=$LLVM_CONFIG CLANG=$CLANG CC=$CC \
      "$srcdir/scripts/try-llvm" conftest.trial 2>&AS_MESSAGE_LOG_FD` || heddle_cv_llvm_works=no
    rm -rf conftest.trial
  ])
  AS_IF([test "$heddle_cv_llvm_works" != yes],
    [AC_MSG_ERROR([Heddle does not work with $llvm_pair: ${llvm_failure:-the trial failed}.
The details are in config.log. Set LLVM_CONFIG and CLANG to one version from 19 to $1.])])
])
])
