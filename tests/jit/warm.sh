#!/usr/bin/env bash
# A kernel whose code is in the cache is not lowered, and never gets another's code.
# shellcheck source=tests/harness/tap.sh
. "$(dirname "$0")/../harness/tap.sh"

export HEDDLE_CACHE_DIR=$scratch/cache HEDDLE_LOG=debug HEDDLE_JIT=always
warm=$scratch/warm ptx=$scratch/k.ptx
check "the program builds" heddle-cc "$source_dir/tests/jit/warm.c" -o "$warm" -lcuda

# write_module INITIAL ADDEND [MORE]: the kernel gives their sum.
write_module() {
    cat >"$ptx" <<PTX
.version 8.0 .target sm_75 .address_size 64
.file 1 "sum.cu"
.global .u32 unused, v = $1;
.func (.reg .b32 r) f { ld.global.u32 r, [v]; add.u32 r, r, $2; }
.entry k(.param .u64 out) {
    .reg .b64 a, t<12>; .reg .b32 r; .shared .b64 s[12]; .local .b32 l;
    ld.param.u64 a, [out]; call (r), f; st.local.b32 [l], r; ld.local.b32 r, [l];
    $(for i in {0..11}; do printf 'ld.shared.b64 t%d, [s+%d]; ' "$i" $((8 * i)); done)
    $(for i in {0..11}; do printf 'st.shared.b64 [s+%d], t%d; ' $((88 - 8 * i)) "$i"; done)
    .loc 1 77 0
    st.global.u32 [a], r;
}
${3:-}
PTX
}

# expect NAME SUM LOWERED COMPILATIONS BLOCK
expect() {
    run "$warm" "$ptx" "$5"
    local lowered=no
    ! grep -q 'debug: lowering k' <<<"$err" || lowered=yes
    check_equal "$1" "$status ${out% *} $lowered $(grep -c 'info: compiled' <<<"$err")" "0 $2 $3 $4" ||
        note "$err"
}

write_module 30 4
expect "the first run lowers and compiles" 34 yes 1 32
cold=$out
expect "the second does neither, even to count registers" 34 no 0 32
check_equal "the count is the same" "$out" "$cold"
run "$warm" "$ptx" 32 null
check_match "a fault still names its line" "$status $err" '^1 .*sum\.cu:77'
check_equal "without lowering" "$(grep -c 'debug: lowering' <<<"$err")" 0

expect "another shape of block is lowered when it is launched" 34 yes 1 64
expect "and then needs no lowering either" 34 no 0 64
HEDDLE_JIT=auto expect "a third starts in the interpreter" 34 yes 0 1

write_module 30 5
expect "a change in a function that it calls gives new code" 35 yes 1 32
write_module 40 5 '.entry other {}'
expect "a change elsewhere in the module keeps the code" 45 yes 0 32
expect "which is then found without lowering" 45 no 0 32

rm "$HEDDLE_CACHE_DIR"/kernel-*
expect "a link whose entry has gone costs only time" 45 yes 1 32
check_equal "and the links that still lead nowhere are cleared away" \
    "$(find "$HEDDLE_CACHE_DIR" -xtype l | wc -l) $(find "$HEDDLE_CACHE_DIR" -type l | wc -l)" "0 2"

tap_done
