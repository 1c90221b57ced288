#!/usr/bin/env bash
# configure's trial of an untested LLVM. To save building Heddle again, a stand-in for make supplies
# this build, into which the faults are then put, once a dry run shows that no source is missing.
# shellcheck source=tests/harness/tap.sh
. "$(dirname "$0")/../harness/tap.sh"
cd "$scratch" || exit 99
[[ ! -f $source_dir/config.status ]] || skip_all 'the source folder is configured'

configured() {
    sed -n "s/^$1 = //p" "$build_dir/Makefile"
}

# pretend_newer TOOL OPTION NAME: makes bin/NAME, which answers OPTION as version 99.
pretend_newer() {
    cat >"bin/$3" <<END
#!/bin/sh
[ "\$1" != $2 ] || exec echo 99.1.0
exec '$1' "\$@"
END
}

mkdir bin tools
cp -R "$stage"/{bin,include,lib} tools
pretend_newer "$(configured LLVM_CONFIG)" --version newer-llvm-config
pretend_newer "$(configured CLANG)" -dumpversion newer-clang
cat >bin/supply-build <<END
#!/bin/sh
[ "\$1" = --silent ] || exec make "\$@"
MAKE=make make --dry-run >/dev/null && cp -R '$scratch/tools' stage
END
chmod +x bin/*
export PATH=$scratch/bin:$PATH MAKE=supply-build LLVM_CONFIG=newer-llvm-config CLANG=newer-clang

mkdir refused
# This makes clang leave registering to its own linker.
run env -C refused CCC_OVERRIDE_OPTIONS='#+--offload-new-driver' "$source_dir/configure"
check_match 'configure refuses a newer clang that registers no kernels' "$status ${err//$'\n'/ }" \
    '^1 .*does not work with LLVM 99 and clang 99.*separate\.cu fails'
check_match 'its log has the cause' "$(<refused/config.log)" 'did not register the device code'
check_equal 'it leaves only the log' "$(ls -A refused)" config.log

cat >small.cu <<'END'
__managed__ int result;
__global__ void set() { result = 1; }
int main() { set<<<1, 1>>>(); return cudaDeviceSynchronize() || result != 1; }
END
check 'tools that behave pass the trial' "$source_dir/scripts/try-llvm" good "$scratch/small.cu"

printf '#!/bin/sh\nexit 1\n' >tools/lib/heddle/heddle-jit
run "$source_dir/scripts/try-llvm" bad "$scratch/small.cu"
check_equal 'a JIT that fails does not' "$status $out" "1 $scratch/small.cu fails"
check_match 'and is named as the cause' "$err" 'cannot compile _Z3setv'
tap_done
