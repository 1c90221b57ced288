#!/usr/bin/env bash
# The orders that PTX asks for reach LLVM. A host that keeps them by itself would hide their loss.
# shellcheck source=tests/harness/tap.sh
. "$(dirname "$0")/../harness/tap.sh"

# expect INSTRUCTIONS SEQUENCE: what a kernel of those does to memory, in LLVM's words.
expect() {
    cat >"$scratch/k.ptx" <<PTX
.version 7.8
.target sm_80
.address_size 64
.visible .entry k(.param .u64 pointer) {
    .shared .align 4 .b32 s;
    .reg .b64 p;
    .reg .b32 x;
    .reg .b16 y, z;
    ld.param.u64 p, [pointer];
    mov.u32 x, 7;
    $1;
}
PTX
    run "$stage/lib/heddle/heddle-jit" --kernel k --emit llvm "$scratch/k.ptx"
    check_equal "$1" "$err$(sed -nE '/^define.*k\.warp/,/^}/ {
        s/.* (load|store) volatile .*/\1/p
        s/^ *fence (\w+).*/\1/p
        s/.* atomicrmw .* (\w+), align.*/update-\1/p
    }' <<<"$out" | xargs)" "$2"
}

expect 'ld.acquire.gpu.global.u32 x, [p]' 'load acquire'
expect 'st.release.sys.global.u32 [p], x' 'release store'
expect 'ld.acquire.gpu.u32 x, [p]' 'load acquire'
expect 'ld.acquire.gpu.global.v2.u16 {y, z}, [p]' 'load acquire'
expect 'ld.relaxed.gpu.global.u32 x, [p]; st.relaxed.gpu.global.u32 [p], x' 'load store'
expect 'ld.volatile.global.u32 x, [p]; st.volatile.global.u32 [p], x' 'load acquire release store'
expect 'ld.acquire.cta.global.u32 x, [p]; st.release.cta.global.u32 [p], x' 'load store'
expect 'ld.acquire.gpu.shared.u32 x, [s]; st.release.gpu.shared.u32 [s], x' 'load store'
expect 'atom.global.add.u32 x, [p], x' update-monotonic
expect 'atom.acquire.gpu.global.add.u32 x, [p], x' update-acquire
expect 'red.release.gpu.global.add.u32 [p], x' update-release
expect 'atom.acq_rel.sys.global.add.u32 x, [p], x' update-acq_rel
expect 'atom.acq_rel.cta.global.add.u32 x, [p], x' update-monotonic
expect 'fence.acq_rel.gpu' acq_rel
expect 'st.relaxed.gpu.global.u32 [p], x; fence.sc.cta' store
tap_done
