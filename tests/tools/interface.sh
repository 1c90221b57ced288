#!/usr/bin/env bash
# Pins what others build on: exported symbols, the layout of the public headers, and JSON fields.
# After a change that is meant, `tests/tools/interface.sh --update` rewrites the files in interface/.
# shellcheck disable=SC2317 # pin calls the functions
. "$(dirname "$0")/../harness/tap.sh"
command -v jq >/dev/null || skip_all "jq is not installed"
export LC_ALL=C
set -o pipefail
pins=$source_dir/tests/tools/interface
clang=$(sed -n 's/^#define HD_CLANG "\(.*\)"$/\1/p' "$build_dir/config.h")
mode=${1:-}
cd "$scratch" || exit 99

# pin NAME COMMAND...
pin() {
    run "${@:2}"
    if ((status != 0)) || [[ -z $out ]]; then
        fail "$1" "${*:2} failed, or printed nothing" "$err"
        return
    fi
    [[ $mode != --update ]] || echo "$out" >"$pins/$1.txt"
    check_equal "$1" "$out" "$(<"$pins/$1.txt")"
}

exports() {
    nm -D --defined-only --without-symbol-versions "$stage/lib/heddle/$1" | awk '$2 != "A" { print $3 }' | sort
}

# Each member's offset, type and name, then each enumerator's value.
layout() {
    local compile=("$clang" -I "$source_dir/include" -include "heddle/$1")
    "${compile[@]}" -fsyntax-only -Xclang -fdump-record-layouts-complete -x c /dev/null |
        awk '/\*\*\*/ { keep = 0; first = 1; next } first { keep = /\| (struct|union) heddle_/; first = 0 } keep && NF' |
        sed -E 's/\((unnamed|anonymous)[^)]*\)/(unnamed)/; s/^ +//'
    {
        echo 'int printf(const char *, ...); int main(void) {'
        "${compile[@]}" -E -P -x c /dev/null | grep -oE '\bHEDDLE_[A-Z0-9_]+' | sort -u |
            sed 's/.*/printf("& = %d\\n", (int)&);/'
        echo '}'
    } >values.c && "${compile[@]}" values.c -o values && ./values
}

# json_fields FILE COMMAND...: the path and type of each value that the command writes to the file.
json_fields() {
    "${@:2}" >stdout.json
    jq -r 'paths(type != "object" and type != "array") as $path
        | ($path | map(if type == "number" then "[]" else "." + . end) | add) + " " + (getpath($path) | type)' "$1" | sort -u
}

for library in libcuda.so.1 libcudart.so.13 libnvrtc.so.13 libnvJitLink.so.13 libnvidia-ml.so.1 heddle-cpu.so heddle-sim.so; do
    pin "${library%%.*}" exports "$library"
done
check_equal "both runtimes' symbols carry their library's name as a version" \
    "$(for name in libcudart.so.{12,13}; do nm -D --defined-only "$stage/lib/heddle/$name" | grep -o ' cudaMalloc@.*'; done)" \
    $' cudaMalloc@@libcudart.so.12\n cudaMalloc@@libcudart.so.13'

pin driver-layout layout driver.h
pin kernel-layout layout kernel.h

cat >racy.cu <<'SOURCE'
__device__ int last;
__global__ void write(int *out) { out[threadIdx.x * 32] = 1; last = threadIdx.x; }
int main() { int *out; cudaMallocManaged(&out, 8192); write<<<1, 64>>>(out); cudaDeviceSynchronize(); return !out[0]; }
SOURCE
check "a program for the tools builds" heddle-cc racy.cu -o racy
pin devices-json json_fields stdout.json heddle devices --json
pin inspect-json json_fields stdout.json heddle inspect --json racy
pin check-json json_fields check.json heddle check --json check.json ./racy
pin profile-json json_fields profile.json heddle profile --json profile.json ./racy
tap_done
