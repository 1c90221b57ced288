#!/bin/bash
# A large program has its managed variables' values before its first call, even if it does not list
# clang among its compilers.
. "$(dirname "$0")/../harness/tap.sh"
cd "$scratch" || exit 99

{
    echo '#include <cstdio>'
    echo '__managed__ int answer = 42;'
    echo "__global__ void ballast() { asm(\"// $(head -c 9000000 /dev/zero | tr '\0' x)\"); }"
    printf '%s\n' 'int main() { printf("%d\n", answer); }'
} >large.cu
check "it builds" heddle-cc large.cu -o large
printf 'GCC\0' >compilers
check "clang's name is taken out" objcopy --update-section .comment=compilers large
run ./large
check_equal "the value is there" "$status $out$err" "0 42"

tap_done
