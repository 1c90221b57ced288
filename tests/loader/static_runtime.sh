#!/usr/bin/env bash
# NVIDIA's static runtime is sent to Heddle's as it is loaded.
# shellcheck disable=SC2016 # inner shells expand these
. "$(dirname "$0")/../harness/tap.sh"
cd "$scratch" || exit 99
sources=$source_dir/tests/loader/static

echo 'int run(int stray); int main(int count, char **words) { return run(count > 1); }' >main.c
cat >opens.c <<'SOURCE'
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
int main(int count, char **words)
{
    int status = 0;
    for (int i = 1; i < count; i++) {
        void *library = dlmopen(getenv("APART") ? LM_ID_NEWLM : LM_ID_BASE, words[i], RTLD_NOW);
        status |= !library || ((int (*)(int))dlsym(library, "run"))(!!getenv("STRAY")) || dlclose(library);
    }
    return status;
}
SOURCE
cc opens.c -o opens
cc -c main.c

# A stand-in has the same names, so the mechanism is tested without a toolkit too. Its constructor
# calls the runtime, as nvcc's do.
cat >imitation.c <<'SOURCE'
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#define FUNCTION(name) __attribute__((visibility("hidden"))) int name(int *result) { return !dlvsym(RTLD_DEFAULT, "no", "no") + 34; }
#ifndef SHARED
#define SHARED static
#endif
FUNCTION(__cudaRegisterFatBinary) FUNCTION(cudaRuntimeGetVersion) FUNCTION(cudaOfItsOwn) FUNCTION(MARK)
static int version, status;
SHARED int ask(int *result) { return cudaRuntimeGetVersion(result); }
__attribute__((constructor)) static void start(void) { status = ask(&version); }
int run(int stray) { return dprintf(1, "%d %d %d\n", status, version / 1000, cudaOfItsOwn(0)) < 0; }
SOURCE
cc -DMARK=cudaInitDevice imitation.c main.o -o imitation
cc -DMARK=cudaInitDevice -no-pie imitation.c main.o -o fixed
cc -DMARK=cudaGetDeviceProperties_v2 -shared -fPIC imitation.c -o lib12.so
cc -DMARK=cudaInitDevice -shared -fPIC imitation.c -o lib13.so
cc -DMARK=cudaThreadExit imitation.c main.o -o old
cc -DMARK=cudaInitDevice -Wl,-init,none imitation.c main.o -o uninitialized
echo 'int cudaRuntimeGetVersion(int *); int main(void) { int v = 0; return cudaRuntimeGetVersion(&v), v / 1000; }' >again.c
cc -DMARK=cudaInitDevice imitation.c again.c -o again
cc main.o "$PWD/lib12.so" -o linked

# prints NAME EXPECTED COMMAND...
prints() {
    run "${@:3}"
    check_equal "$1" "$status ${out//$'\n'/, }" "0 $2"
}
prints "outside Heddle, a stand-in answers itself" "35 0 35" ./imitation
prints "a program's is redirected before its constructors, and its own names are not" "0 13 35" heddle run ./imitation
prints "at a fixed address" "0 13 35" heddle run ./fixed
prints "from PATH, in a child" "0 13 35" heddle run sh -c 'PATH=$PWD:$PATH; cd /; imitation; exit'
prints "in a library that it starts with" "0 12 35" heddle run ./linked
prints "each library gets its own version, each time that it is opened" "0 12 35, 0 13 35, 0 12 35" \
    heddle run ./opens ./lib12.so ./lib13.so ./lib12.so
APART=1 prints "in a namespace of its own" "0 13 35" heddle run ./opens ./lib13.so

# As with C++'s inline functions, the library's constructor runs the program's copy of `ask`.
cc -DMARK=cudaInitDevice -DSHARED= -shared -fPIC imitation.c -o libinline.so
cc -DMARK=cudaInitDevice -DSHARED= -Drun=unused imitation.c main.o "$PWD/libinline.so" -o both
prints "a library's constructor may reach the program's runtime" "0 13 35" heddle run ./both
if command -v gdb >/dev/null && gdb -nx -batch -ex run true &>/dev/null; then
    run heddle run gdb -nx -batch -ex 'break cudaRuntimeGetVersion' -ex run -ex delete -ex continue \
        --args ./again
    check_match "a debugger's breakpoint stops it, and does not spoil the jump" "${out//$'\n'/ }" \
        'Breakpoint 1[.0-9]*, .*exited with code 015'
fi
if command -v valgrind >/dev/null; then
    prints "under Valgrind" "0 13 35" heddle run valgrind -q --error-exitcode=9 ./imitation
fi
check_status "a runtime before CUDA 12 is refused" 126 heddle run ./old
check_match "with the reason" "$err" "older than CUDA 12"
install -D old site-packages/p/old
run heddle run site-packages/p/old
check_match "but a package's user is not told to rebuild it" "$status ${err//$'\n'/ }" "^126 .*CUDA 12\. Look for another build"
run heddle run ./uninitialized
check_match "a file with no _init to intercept is refused" "$status $err" "^126 .*without an _init"

# advice NAME FILE PATTERN [FLAG...]: the library FILE asks for a private table.
cat >private.c <<'SOURCE'
int TABLE(const void **table, const void *id);
int run(int stray) { const void *table; return TABLE(&table, "0123456789abcdef") != 801; }
SOURCE
advice() {
    mkdir -p "$(dirname "$2")"
    cc -shared -fPIC -DTABLE=cuGetExportTable private.c "${@:4}" "$stage"/lib/heddle/libcuda{.so.1,rt.so.13} -o "$2"
    run heddle run ./opens "./$2" "./$2"
    check_match "$1" "$status $(grep -c . <<<"$err") $err" "^0 1 .*$3"
}
advice "a name that starts as NVIDIA's do is still the user's" libcustom.so "has been stripped.*-cudart shared" -s
advice "one of NVIDIA's has no stand-in" libcutensor.so.2 "no stand-in" -s
advice "a package's user is not told to build" site-packages/p/_C.so "stripped\. Look for a build[^.]*$" -s
sed 's/^int run/int unused/' imitation.c >runtime.c
advice "a static library is told from the runtime" libblas.so "static library.*link the shared" -DMARK=cudaInitDevice runtime.c
advice "also where it asks the runtime" libblas.so "static libraries.*link the shared" -UTABLE -DTABLE=cudaGetExportTable

if ! nvcc=$(find_nvcc); then
    skip "programs from nvcc" "nvcc is not installed"
    tap_done
fi
unset NVCC_PREPEND_FLAGS NVCC_APPEND_FLAGS
"$nvcc" -Xcompiler -fPIC -lineinfo -c "$sources/run.cu" -o whole.o &
"$nvcc" -Xcompiler -fPIC -lineinfo -DSEPARATE -dc "$sources/run.cu" "$sources/scaled.cu"
wait
"$nvcc" main.o whole.o -o program
"$nvcc" main.o run.o scaled.o -o separate
"$nvcc" -shared whole.o -o libwhole.so
"$nvcc" -shared run.o scaled.o -o libseparate.so
result="139 after 1 launch on sm_80"

# works NAME COMMAND...
works() {
    prints "$1" "$result" heddle run "${@:2}"
    check_silent "and Heddle says nothing" printf %s "$err"
    prints "$1, under check" "$result" heddle check "${@:2}"
    local stray=(env STRAY=1 "${@:2}")
    (($# > 2)) || stray=("$2" stray)
    run heddle check "${stray[@]}"
    check_match "which finds its stray store" "$((status != 0)) ${err//$'\n'/ }" '^1 .*out-of-bounds.*run\.cu:13'
}
works "a program" ./program
works "separate compilation" ./separate
works "an opened library" ./opens ./libwhole.so
works "an opened library, compiled separately" ./opens ./libseparate.so
prints "libraries come and go" "$result, $result, $result" heddle run ./opens ./libwhole.so ./libseparate.so ./libwhole.so
if "$nvcc" main.o whole.o -Xcompiler -fsanitize=address -o sanitized 2>/dev/null; then
    prints "with AddressSanitizer" "$result" heddle run ./sanitized
fi

strip program libwhole.so
check_status "a stripped program is refused" 126 heddle run ./program
check_match "with advice" "${err//$'\n'/ }" "has been stripped.*-cudart shared"
run heddle run sh -c './program; exit'
check_match "a child gives the advice itself" "$((status != 0)) $err" '^1 .*\./program .*stripped.*-cudart shared'
run heddle run ./opens ./libwhole.so
check_match "and so does a library" "$((status != 0)) $err" '^1 .*libwhole\.so .*stripped.*-cudart shared'
tap_done
