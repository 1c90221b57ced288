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

# The entry that is used is newer than the one that fills the cache, but most of its links are not.
filler=$HEDDLE_CACHE_DIR/kernel-0123456789abcdef0123456789abcdef.so
entry=$(basename "$HEDDLE_CACHE_DIR"/kernel-*)
for i in {10..49}; do ln -s "$entry" "$HEDDLE_CACHE_DIR/.source-0123456789abcdef0123456789abcd$i"; done
touch -h -d 'last year' "$HEDDLE_CACHE_DIR"/.source-*
truncate -s $((256 * 1024 - 64))K "$filler"
touch -d yesterday "$filler"
expect "a link is used" 45 no 0 32
write_module 50 5
expect "another is made" 55 yes 0 32
check "links that are not used do not crowd entries out" test -e "$filler"
check "but go themselves" test "$(find "$HEDDLE_CACHE_DIR" -type l | wc -l)" -lt 16
write_module 40 5 '.entry other {}'
expect "and the one that was used stays" 45 no 0 32

# A file's size and time may be those of another build: it was replaced after it had been loaded, or
# its package gives every file one time.
libraries=$scratch/prefix/lib/heddle
mkdir -p "$libraries"
cp -a "$stage"/lib/heddle/{libheddle.so,heddle-cpu.so,heddle-jit} "$libraries"
LD_PRELOAD=$libraries/libheddle.so expect "a copy of this build shares its cache" 45 no 0 32
for name in libheddle.so heddle-cpu.so; do
    note_at=$(objdump -h "$libraries/$name" | awk '$2 == ".note.gnu.build-id" { print $6 }')
    printf 'another' | dd of="$libraries/$name" bs=1 seek=$((0x$note_at + 16)) conv=notrunc status=none
    touch -r "$stage/lib/heddle/$name" "$libraries/$name"
    LD_PRELOAD=$libraries/libheddle.so expect "another build of $name does not" 45 yes 1 32
done

tap_done
