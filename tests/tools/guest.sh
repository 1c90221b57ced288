#!/usr/bin/env bash
# Heddle is a quiet guest in a program that runs under a memory checker, or in another locale.
# shellcheck source=tests/harness/tap.sh
. "$(dirname "$0")/../harness/tap.sh"
cd "$scratch" || exit 99
export LC_ALL=C HEDDLE_CACHE_DIR=/dev/null/none

# quiet NAME OUTPUT COMMAND...: on both engines, expects that output and nothing else.
quiet() {
    local engine
    for engine in always never; do
        run env HEDDLE_JIT=$engine "${@:3}"
        check_equal "$1, HEDDLE_JIT=$engine" "$status $out$err" "0 $2"
    done
}

check 'the program compiles' heddle-cc -c "$source_dir/tests/tools/guest_program.cu" -o guest.o
check 'and links' heddle-cc guest.o -o plain

if g++ -fsanitize=address -x c++ - -o probe <<<'int main() {}' 2>/dev/null; then
    check 'it links with AddressSanitizer' g++ -fsanitize=address guest.o -o sanitized -L"$stage/lib/heddle" -lcudart
    quiet AddressSanitizer '22.5 118.5' heddle run ./sanitized
else
    skip AddressSanitizer 'gcc cannot link with it'
fi

if command -v valgrind >/dev/null && [[ -f /usr/include/valgrind/memcheck.h ]]; then
    quiet valgrind '22.5 118.5' valgrind -q --leak-check=full --error-exitcode=9 ./plain
else
    skip valgrind 'it is not installed'
fi

if localedef -i de_DE -f ISO-8859-1 "$scratch/commas" 2>/dev/null; then
    quiet 'a decimal comma is only for the host' '22.5 118,5' LOCPATH="$scratch" LC_ALL=commas ./plain
else
    skip 'a decimal comma' 'the sources of locales are not installed'
fi
tap_done
