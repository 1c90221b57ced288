# shellcheck shell=bash disable=SC2154 # ./dev sets the variables
# For ./dev lint: clang-format, clang-tidy, shellcheck and mypy, over sources and tests alike.

# Everything but what is built, in a clone or a tarball.
source_files() {
    find dev .ci drivers examples include lib man scripts tests tools -type f | LC_ALL=C sort
}

# in_parallel COMMAND...: runs it for each file named on stdin, which takes the place of {}, and
# shows the whole output of the runs that fail.
in_parallel() {
    # shellcheck disable=SC2016 # the inner shell expands these
    xargs -r -d '\n' -P "$jobs" -I {} \
        bash -c 'output=$("$@" 2>&1) || { printf "%s\n" "$output"; exit 1; }' lint "$@"
}

# tidy_cuda CLANG-TIDY FILE FLAG...: a file that needs heddle-cc's token pass, or a header from the
# toolkit, has errors for plain clang. The tests compile every file, so only findings count here.
tidy_cuda() {
    local output findings excused='clang-diagnostic-error'
    output=$("$1" --quiet "$2" -- "${@:3}" 2>&1) && return
    findings=$(grep -E ': (warning|error): ' <<<"$output")
    if [[ -z $findings ]] || grep -qv "$excused" <<<"$findings" || grep -qE '^[^ ]*include/.*: error: ' <<<"$findings"; then
        echo "$output"
        return 1
    fi
}
export -f tidy_cuda

# lint [FILE...]
lint() {
    local files scripts=() file problems=() flags
    if (($#)); then files=$(printf '%s\n' "$@"); else files=$(source_files); fi
    matching() { grep -E "$1" <<<"$files" || true; }

    say "clang-format"
    matching '\.(c|h|cc|cpp|hpp|cu|cuh)$' |
        xargs -r -d '\n' -P "$jobs" -n 32 "$llvm_prefix/bin/clang-format" --dry-run --Werror ||
        problems+=(clang-format)

    say "shellcheck"
    while read -r file; do
        if [[ $file == *.sh || $file == *.bash ]] || head -n 1 "$file" | grep -qE '^#!.*\b(ba)?sh$'; then
            scripts+=("$file")
        fi
    done <<<"$files"
    ((${#scripts[@]} == 0)) || printf '%s\n' "${scripts[@]}" |
        in_parallel shellcheck --external-sources --source-path=SCRIPTDIR {} || problems+=(shellcheck)

    say "layers"
    scripts/layers "$build" || problems+=(layers)

    say "processors' names"
    scripts/arch-names || problems+=(arch-names)

    say "mypy"
    matching '\.py$' | sed '/^tests\//d' | in_parallel mypy --strict --ignore-missing-imports --cache-dir=/dev/null {} || problems+=(mypy)

    say "clang-tidy"
    local tidy=(in_parallel "$llvm_prefix/bin/clang-tidy" --quiet {} --)
    local includes=(-Iinclude -Ilib -I. "-I$build")
    read -ra flags < <(make_variable AM_CPPFLAGS CHECK_CFLAGS OPENCL_CFLAGS MPI_CFLAGS)
    matching '\.c$' | "${tidy[@]}" -std=c11 "${includes[@]}" "${flags[@]}" || problems+=("clang-tidy (C)")
    matching '\.(cc|cpp)$' | "${tidy[@]}" -std=c++17 "${includes[@]}" "${flags[@]}" || problems+=("clang-tidy (C++)")
    matching '\.cu$' | in_parallel tidy_cuda "$llvm_prefix/bin/clang-tidy" {} -std=gnu++17 -x cuda \
        --cuda-host-only --cuda-path=/nonexistent -nocudainc -nocudalib -Xclang -target-sdk-version=12.3 \
        -Xclang -fcuda-allow-variadic-functions -Wno-c++11-narrowing -Wno-register -ferror-limit=0 -D__CUDACC__ \
        -D__HEDDLE_CC__ -include cuda_runtime.h "${includes[@]}" || problems+=("clang-tidy (CUDA)")

    ((${#problems[@]} == 0)) || die "lint failed: ${problems[*]}"
    say "lint passed"
}
