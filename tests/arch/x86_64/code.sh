# shellcheck shell=bash disable=SC2154 # tests/arch/host.sh sets the variables
# The instructions that each level gets.

jit=$stage/lib/heddle/heddle-jit
check_equal "the levels and their vectors" "$("$jit" --levels | cut -d ' ' -f 1,2 | xargs)" \
    'x86-64 16 x86-64-v2 16 x86-64-v3 32 x86-64-v4 64'

printf '%s\n' 'function "k"' '%0:i32 = special tid_x' '%1:i32 = const 4' '%2:i32 = mul %0 %1' \
    '%3 = load.shared %2' '%4:f32 = result %3' '%5:f32 = fadd %4 %4' 'store.shared %2 %5' exit >"$scratch/add.ir"
for level in x86-64:xmm x86-64-v3:ymm x86-64-v4:zmm; do
    run "$jit" --emit assembly --target "${level%:*}" "$scratch/add.ir"
    check_match "${level%:*} gets vector code" "$out$err" "addps.*${level#*:}"
done

# ordering_instructions ORDER: those in the code for a fence, and the return after it.
ordering_instructions() {
    printf '%s\n' 'function "k"' "fence.$1 2" exit >"$scratch/fence.ir"
    "$jit" --emit assembly "$scratch/fence.ir" | grep -owE 'lock|[lsm]fence|xchg[lq]|retq' | xargs
}
check_equal "acquiring and releasing cost nothing" "$(ordering_instructions acq_rel)" retq
check_match "a full fence is a locked instruction" "$(ordering_instructions seq_cst)" '^(lock )+retq$'
