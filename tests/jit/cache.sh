#!/usr/bin/env bash
# Tiering, the code cache, and a compiler that fails.
# shellcheck source=tests/harness/tap.sh
. "$(dirname "$0")/../harness/tap.sh"

host=$scratch/host
cache=$scratch/cache
export HEDDLE_CACHE_DIR=$cache HEDDLE_LOG=info
unset HEDDLE_JIT
check "the program builds" heddle-cc -I"$source_dir" "$source_dir/tests/jit/host.cu" -o "$host"

# expect NAME ENGINE COMPILATIONS COMMAND...
expect() {
    run env "${@:4}"
    check_equal "$1" "$status $(grep -Ex 'compiled|interpreted' <<<"$out") $(grep -c 'info: compiled' <<<"$err")" \
        "0 $2 $3" || note "$err"
}

expect "never means never" interpreted 0 HEDDLE_JIT=never "$host"
expect "a busy kernel is compiled in the background" compiled 1 "$host" busy
expect "the next run starts from the cache" compiled 0 "$host"
check_equal "the cache is private" "$(stat -c %a "$cache" "$cache"/*)" $'700\n600'
read -r lowest _ < <("$stage/lib/heddle/heddle-jit" --levels)
expect "another target has another entry" compiled 1 HEDDLE_JIT=always HEDDLE_JIT_TARGET="$lowest" "$host"

for entry in "$cache"/*; do printf 'damage' | dd of="$entry" bs=1 seek=4200 conv=notrunc status=none; done
expect "a damaged entry is compiled again" compiled 1 HEDDLE_JIT=always "$host"
truncate -s 100 "$cache"/*
expect "so is a short one" compiled 1 HEDDLE_JIT=always "$host"
expect "and it is stored again" compiled 0 HEDDLE_JIT=always "$host"

chmod 777 "$cache"
expect "a cache that others can write is not used" compiled 1 HEDDLE_JIT=always "$host"
check_match "and that is said" "$err" 'another user can write'
chmod 700 "$cache"
expect "a cache that cannot be made costs only time" compiled 1 \
    HEDDLE_JIT=always HEDDLE_CACHE_DIR=/dev/null/cache "$host"

old=$cache/kernel-0123456789abcdef0123456789abcdef.so
rm "$cache"/*
truncate -s 300M "$old" "$cache/unrelated"
touch -d yesterday "$old" "$cache/unrelated"
expect "a full cache still takes an entry" compiled 1 HEDDLE_JIT=always "$host"
check "its oldest entry goes, and nothing else" test ! -e "$old" -a -e "$cache/unrelated"

rm "$cache"/*
cc -shared -fPIC "$source_dir/tests/jit/dying_writer.c" -o "$scratch/dying.so"
check_status "a process dies while it writes an entry" 137 \
    env HEDDLE_JIT=always LD_PRELOAD="$scratch/dying.so" "$host"
expect "what it left is not loaded" compiled 1 HEDDLE_JIT=always "$host"

rm "$cache"/*
racers=()
for _ in 1 2 3 4; do
    HEDDLE_JIT=always timeout "$tap_timeout" "$host" >/dev/null 2>&1 &
    racers+=($!)
done
losses=0
for racer in "${racers[@]}"; do wait "$racer" || losses=$((losses + 1)); done
check_equal "processes share a cache" "$losses $(find "$cache" -type f | wc -l)" "0 1"

plugin=$source_dir/tests/jit/plugin.cu
heddle-cc "$plugin" -o "$scratch/direct" && heddle-cc -shared -Xcompiler -fPIC "$plugin" -o "$scratch/plugin.so"
g++ -x c++ -DLOADER "$plugin" -o "$scratch/loader" -ldl
check "a constructor's kernels are cached" env HEDDLE_JIT=always "$scratch/direct"
check "loading them does not deadlock with dlopen" "$scratch/loader" "$scratch/plugin.so"

# A copy of the libraries whose compiler dies as soon as it has a request.
libraries=$scratch/prefix/lib/heddle
mkdir -p "$libraries"
cp -a "$stage"/lib/heddle/{libcuda*,libheddle.so,heddle-cpu.so} "$libraries"
printf '#!/bin/sh\n/usr/bin/head -c 1 >/dev/null\nkill -9 $$\n' >"$libraries/heddle-jit"
chmod +x "$libraries/heddle-jit"
broken=(LD_PRELOAD="$libraries/libheddle.so")
run env "${broken[@]}" HEDDLE_JIT=always "$host"
check_match "under always, a failed compile is an error" "$status $err" '^[1-9].*cannot compile'
run env "${broken[@]}" timeout 3 "$host" busy
check_match "otherwise the interpreter carries on" "$status $err" '^124 .*stays in the interpreter'

tap_done
