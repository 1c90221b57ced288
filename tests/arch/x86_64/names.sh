# shellcheck shell=bash disable=SC2154 # tests/arch/host.sh sets the variables
# scripts/arch-names finds each kind of name that is planted in a small tree.

tree=$scratch/tree

# plant FILE LINE: runs the check on a tree that has only that.
plant() {
    rm -rf "$tree"
    mkdir -p "$tree/lib/arch/x86_64" "$tree/lib/util" "$tree/$(dirname "$1")"
    cp "$source_dir/lib/arch/x86_64/names.txt" "$tree/lib/arch/x86_64"
    echo 'int passes, classes, grip; /* the intelligent message of a dmm */' >"$tree/lib/util/clean.c"
    echo "$2" >"$tree/$1"
    run env -C "$tree" "$source_dir/scripts/arch-names"
}

for line in '#ifdef __x86_64__' 'bool has_avx512;' '/* SSE2 */' 'use_sse = 1;' '"xmm15"' '"%rsp"' 'in rdi' \
    'gregs[REG_RIP]' '_mm256_add_ps(a, b)' '__m128i a;' '__builtin_ia32_pause();' '#include <cpuid.h>' \
    '__rdtsc()' '#include <immintrin.h>' 'ldmxcsr' '__attribute__((target_clones("default")))' \
    '__asm__ volatile("yield");' '__asm__("nop");'; do
    plant lib/simt/planted.c "$line"
    check_match "found: $line" "$status $out" '^1 lib/simt/planted\.c:1:'
done
for file in configure.ac drivers/cpu/compiler/target/target.h include/a.h lib/arch/fiber.h lib/arch/other/fiber.h \
    scripts/a.sh tests/jit/a.sh tools/heddle/local.mk; do
    plant "$file" AVX2
    check_equal "found in $file" "$status $out" "1 $file:1:AVX2  [belongs to x86_64]"
done
for file in lib/arch/x86_64/a.h drivers/cpu/compiler/target/x86_64/a.c tools/bench/a.c docs/a.md; do
    plant "$file" '__asm__("pause"); /* AVX2 */'
    check_equal "allowed in $file" "$status $out$err" '0 '
done
