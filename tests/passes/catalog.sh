#!/usr/bin/env bash
# Each pass that the compiler lists has a file of cases here, and its row in docs/architecture.md.
# shellcheck source=tests/harness/tap.sh
. "$(dirname "$0")/../harness/tap.sh"
export LC_ALL=C
cd "$source_dir/tests/passes" || exit 99

check "the compiler lists its passes" "$stage/lib/heddle/heddle-jit" --list-passes || tap_done
passes=$out

check_equal "each pass has a file, and each file a pass" \
    "$(basename -s .ir ./*.ir | grep -v '^plan-' | sort)" "$(sort <<<"$passes")"
check_equal "each has a case that it changes, and one that it leaves alone" \
    "$(for pass in $passes; do
        grep -qx unchanged "$pass.ir" && grep -A1 -x -e --- "$pass.ir" | grep -qvxE -e '-+|unchanged' && echo "$pass"
    done)" "$passes"
# shellcheck disable=SC2016 # the backquotes are Markdown's
check_equal "the docs list them in their order" \
    "$(sed -n '/^| \(Pass\|Part\) |/,/^$/s/^| `\([a-z-]*\)` |.*/\1/p' "$source_dir/docs/architecture.md")" "$passes"
tap_done
