# shellcheck shell=bash
# For ./dev lint: clang-format, clang-tidy and shellcheck, over sources and tests alike.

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

# lint [FILE...]
lint() {
    local files scripts=() file failed=() flags
    if (($#)); then files=$(printf '%s\n' "$@"); else files=$(source_files); fi
    matching() { grep -E "$1" <<<"$files" || true; }

    say "clang-format"
    matching '\.(c|h|cc|cpp|hpp|cu|cuh)$' |
        xargs -r -d '\n' -P "$jobs" -n 32 "$llvm_prefix/bin/clang-format" --dry-run --Werror ||
        failed+=(clang-format)

    say "shellcheck"
    while read -r file; do
        if [[ $file == *.sh || $file == *.bash ]] || head -n 1 "$file" | grep -qE '^#!.*\b(ba)?sh$'; then
            scripts+=("$file")
        fi
    done <<<"$files"
    ((${#scripts[@]} == 0)) || printf '%s\n' "${scripts[@]}" |
        in_parallel shellcheck --external-sources --source-path=SCRIPTDIR {} || failed+=(shellcheck)

    say "clang-tidy"
    local tidy=(in_parallel "$llvm_prefix/bin/clang-tidy" --quiet {} --)
    local includes=(-Iinclude -Ilib -I. "-I$build")
    read -ra flags < <(make_variable AM_CPPFLAGS CHECK_CFLAGS OPENCL_CFLAGS)
    matching '\.c$' | "${tidy[@]}" -std=c11 "${includes[@]}" "${flags[@]}" || failed+=("clang-tidy (C)")
    matching '\.(cc|cpp)$' | "${tidy[@]}" -std=c++17 "${includes[@]}" || failed+=("clang-tidy (C++)")

    ((${#failed[@]} == 0)) || die "lint failed: ${failed[*]}"
    say "lint passed"
}
