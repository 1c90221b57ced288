#!/usr/bin/env bash
# The helpers of tap.sh fail when they are given nothing to check.
# shellcheck source=tests/harness/tap.sh
. "$(dirname "$0")/tap.sh"

while IFS=: read -r wanted name body; do
    check_status "$name" "$wanted" bash -c ". \"\$0\"; $body; tap_done" "$source_dir/tests/harness/tap.sh"
done <<'CASES'
0:sound checks pass:check a true; check_equal b x x; check_match c xy y; check_no_match d x y
0:so do these:check_silent a true; check_among b x $'x\ny'; check_lines c 2 printf 'x\ny\n'
1:a test with no check fails:true
1:so does one with a misspelt helper:check a true; check_mtach b x y
1:a check needs a command:check a
1:a function's pipeline fails with any part:f() { false | cat; }; check a f
1:two empty texts are not equal:check_equal a '' ''
1:a pattern may not match every text:check_match a x 'y|'
1:an empty text does not lack a pattern:check_no_match a '' x
1:a command that fails is not silent:check_silent a false
1:nor is one that complains:check_silent a sh -c 'echo x >&2'
1:an empty list is not among others:check_among a '' x
1:nor is a missing line:check_among a $'x\nz' $'x\ny'
1:no output is not a line:check_lines a 1 true
CASES
tap_done
