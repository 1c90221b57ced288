#!/usr/bin/env bash
# Our exports against our table; then, where NVIDIA's toolkit is installed, our constants, layouts,
# prototypes and exports against its own.
# shellcheck source=tests/harness/tap.sh
. "$(dirname "$0")/../harness/tap.sh"
export LC_ALL=C
libraries=$stage/lib/heddle
cd "$scratch" || exit 99

# exports LIBRARY [KIND]: its API symbols, or those of one of nm's kinds.
exports() {
    nm -D --defined-only "$1" | awk -v kind="${2:-.}" '$2 ~ kind && $3 ~ /^_*cu/ {
        sub(/@.*/, "", $3); print $3 }' | sort -u
}

check_equal 'the stubs are the calls that the table says are unsupported' \
    "$(exports "$libraries/libcudart.so.13" W)" \
    "$(sed -n 's/^HD_[A-Z_]*CALL(\([A-Za-z0-9_]*\), UNSUPPORTED.*/\1/p' \
        "$source_dir/lib/cudart/entry_points.def" | sort)"

printf '#include <%s>\n' cuda.h cuda_runtime.h cuda_profiler_api.h >all.c
for language in 'cc -std=c99' 'c++ -x c++ -std=c++98' 'c++ -x c++ -std=c++20'; do
    read -ra compiler <<<"$language"
    check "the headers compile under $language" \
        "${compiler[@]}" -Wall -Wextra -Werror -fsyntax-only -I"$source_dir/include" all.c
done

if ! nvcc=$(find_nvcc); then
    skip "the toolkit's ABI" 'the toolkit is not installed'
    tap_done
fi
toolkit=$(dirname "$(readlink -f "$nvcc")")/..
if ! grep -Eq '^#define CUDA_VERSION +13000' "$toolkit/include/cuda.h"; then
    skip "the toolkit's ABI" 'the toolkit is not CUDA 13.0'
    tap_done
fi
clang=$(sed -n 's/^CLANG = //p' "$build_dir/Makefile")
theirs=(-w -I"$toolkit/include")
ours=(-w -I"$source_dir/include" -DHEDDLE_NO_OLDER_FORMS)

# check_covered NAME THEIRS OURS LEAST: each of their lines, of which there are enough, is among ours.
check_covered() {
    local count
    count=$(wc -l <"$2")
    if ((count < $4)); then
        fail "$1" "only $count were found in the toolkit"
    else
        check_among "$1 ($count)" "$(<"$2")" "$(<"$3")"
    fi
}

"$clang" "${theirs[@]}" -fsyntax-only -fno-color-diagnostics -Xclang -ast-dump all.c >tree
{
    sed -n "s/.*EnumConstantDecl.* \([cC][uU][A-Za-z0-9_]*\) '.*/\1/p" tree
    "$clang" "${theirs[@]}" -E -dM all.c | awk '$2 ~ /^(CU|cuda)[A-Za-z0-9_]*$/ && $3 ~ /^[(0-9]/ { print $2 }'
} | sort -u >constants
{
    cat all.c
    printf '#include <stdio.h>\nint main(void) {\n'
    sed 's/.*/printf("& %lld\\n", (long long)(&));/' constants
    echo '}'
} >constants.c
"$clang" "${theirs[@]}" constants.c -o print && ./print >their-values
check 'every constant is defined' "$clang" "${ours[@]}" -ferror-limit=0 constants.c -o print-ours
./print-ours >our-values
check_covered 'constants have the same values' their-values our-values 1500

{
    cat all.c
    sed -n "s/.*RecordDecl.* \(struct\|union\) \([A-Za-z][A-Za-z0-9_]*\) definition/\1 \2/p" tree |
        grep -E ' (cu|CU|u?(char|short|int|long)|float|double|dim)' |
        awk '{ print "int size_" NR " = sizeof(" $0 ");" }'
} >sizes.c

# A line for each field's offset and each structure's size. Anonymous members add no level.
layouts() {
    "$clang" "$@" -fsyntax-only -Xclang -fdump-record-layouts sizes.c | awk '
        /^\*\*\* Dumping/ { record = ""; next }
        record == "" && /\|/ { record = /unnamed|anonymous/ ? "-" : $NF; next }
        record == "-" || /\) *$/ { next }
        /sizeof=/ { print record, $2, $3; next }
        /\|/ { print record, $NF, $1 }'
}
layouts "${theirs[@]}" >their-layouts
layouts "${ours[@]}" >our-layouts
check_covered 'structures have the same layouts' their-layouts our-layouts 1500

{
    cat all.c
    sed -n "s/.*FunctionDecl.* \(cu[A-Za-z0-9_]*\) '\([^']*\)'.*/\1|\2/p" tree | sort -u |
        grep -Fwf <(exports "$toolkit/lib64/libcudart.so.13"; exports "$libraries/libcuda.so.1") |
        sed 's/\(.*\)|\(.*\)/_Static_assert(__builtin_types_compatible_p(__typeof__(\1), \2), "");/'
} >prototypes.c
check_match 'there are prototypes to compare' "$(grep -c _Static prototypes.c)" '^[7-9][0-9][0-9]$'
check 'functions have the same prototypes' "$clang" "${ours[@]}" -fsyntax-only prototypes.c

exports "$toolkit/lib64/libcudart.so.13" >their-runtime
exports "$libraries/libcudart.so.13" >our-runtime
check_covered "the runtime exports the toolkit's names" their-runtime our-runtime 400

if [[ -f $toolkit/lib64/stubs/libcuda.so ]]; then
    exports "$toolkit/lib64/stubs/libcuda.so" >their-driver
    exports "$libraries/libcuda.so.1" >our-driver
    check_covered "the driver exports the toolkit's names" their-driver our-driver 600
else
    skip "the driver exports the toolkit's names" 'the toolkit has no stub of the driver'
fi
tap_done
