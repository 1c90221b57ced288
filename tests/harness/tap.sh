# shellcheck shell=bash
# TAP for shell tests. Source this file, make checks, and end with tap_done.
#
# It gives a test $source_dir, $build_dir, $stage and $scratch, an empty folder that is removed at
# exit, and puts the staged tools on PATH, so that a test can also be run by hand.
#
# A command that breaks usually prints nothing, so no check passes on an empty text. To expect
# nothing, use check_silent, which looks at the exit status too.

source_dir=${HEDDLE_TEST_SOURCE:-$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)}
build_dir=${HEDDLE_TEST_BUILD:-$source_dir/build}
stage=$build_dir/stage
export PATH=$stage/bin:$PATH
export HEDDLE_CACHE_DIR=${HEDDLE_CACHE_DIR:-$stage/cache}

scratch=$(mktemp -d "${TMPDIR:-/tmp}/heddle-test.XXXXXX") || exit 99
trap 'rm -rf "$scratch"' EXIT

# Seconds that one command may take. It only catches hangs, so a loaded machine must meet it.
tap_timeout=${HEDDLE_TEST_TIMEOUT:-300}
tap_count=0
tap_failures=0

# A misspelt helper would otherwise be a check that is silently not made.
command_not_found_handle() {
    echo "$1: command not found" | tee -a "$scratch/.not-found" >&2
    return 127
}

# note TEXT...: prints each line as a comment.
note() {
    local text
    for text; do
        [[ -z $text ]] || printf '# %s\n' "${text//$'\n'/$'\n'# }"
    done
}

pass() {
    echo "ok $((++tap_count)) - $1"
}

# fail NAME [DETAIL...]
fail() {
    echo "not ok $((++tap_count)) - $1"
    note "${@:2}"
    tap_failures=$((tap_failures + 1))
    return 1
}

# skip NAME REASON
skip() {
    echo "ok $((++tap_count)) - $1 # SKIP $2"
}

# skip_all REASON: ends a test that has made no check yet.
skip_all() {
    echo "1..0 # SKIP $1"
    exit 0
}

# run COMMAND...: runs a program, under the timeout, or a shell function. Sets $status, and $out and
# $err to what it printed.
run() {
    local limit=(timeout --kill-after=10 "$tap_timeout")
    local -
    set -o pipefail
    (($#)) || set -- false
    [[ $(type -t "$1") == file || $1 == */* ]] || limit=()
    status=0
    "${limit[@]}" "$@" >"$scratch/.out" 2>"$scratch/.err" || status=$?
    out=$(tr -d '\0' <"$scratch/.out")
    err=$(tr -d '\0' <"$scratch/.err")
}

# judge NAME STATUS DESCRIPTION: expects that exit status of the latest run.
judge() {
    if ((status == $2)); then
        pass "$1"
    else
        local cause="exit status $status, expected $2"
        ((status != 124)) || cause="no end after $tap_timeout seconds"
        fail "$1" "$3" "$cause" "$(tail -n 60 <<<"$out")" "$(tail -n 60 <<<"$err")"
    fi
}

# check_status NAME STATUS COMMAND...: runs the command, and expects that exit status.
check_status() {
    run "${@:3}"
    judge "$1" "$2" "${*:3}"
}

# check NAME COMMAND...: runs the command, and expects success.
check() {
    check_status "$1" 0 "${@:2}"
}

# check_silent NAME COMMAND...: expects success, and no output.
check_silent() {
    run "${@:2}"
    if ((status != 0)) || [[ -z $out$err ]]; then
        judge "$1" 0 "${*:2}"
    else
        fail "$1" "${*:2}" "nothing should be printed" "$out" "$err"
    fi
}

# check_lines NAME LEAST COMMAND...: expects success, and that many lines in $out, for a loop.
check_lines() {
    run "${@:3}"
    if ((status != 0 || $(grep -c . <<<"$out") >= $2)); then
        judge "$1" 0 "${*:3}"
    else
        fail "$1" "${*:3}" "fewer than $2 lines were printed" "$out"
    fi
}

is_blank() {
    [[ $1 != *[![:space:]]* ]]
}

# check_among NAME LINES OTHERS: expects some lines, each of which is among the others.
check_among() {
    local missing
    missing=$(grep -Fxv -f <(echo "$3") <<<"$2")
    if (($? != 1)); then
        fail "$1" "these are missing:" "$missing"
    elif is_blank "$2"; then
        fail "$1" "there is nothing to look for"
    else
        pass "$1"
    fi
}

# check_equal NAME ACTUAL EXPECTED
check_equal() {
    if is_blank "$2$3"; then
        fail "$1" "both texts are empty; to expect no output, use check_silent"
    elif [[ $2 == "$3" ]]; then
        pass "$1"
    else
        fail "$1" "$(diff -u --label expected --label actual <(echo "$3") <(echo "$2"))"
    fi
}

# check_match NAME TEXT PATTERN: expects a line that matches the extended regular expression.
check_match() {
    if grep -Eq -e "$3" <<<""; then
        fail "$1" "this pattern matches an empty text: $3"
    elif grep -Eq -e "$3" <<<"$2"; then
        pass "$1"
    else
        fail "$1" "no line matches: $3" "$2"
    fi
}

# check_no_match NAME TEXT PATTERN: expects some text, with no line that matches.
check_no_match() {
    local lines
    lines=$(grep -E -e "$3" <<<"$2")
    if (($? != 1)); then
        fail "$1" "no line should match: $3" "$lines"
    elif is_blank "$2"; then
        fail "$1" "the text is empty"
    else
        pass "$1"
    fi
}

# Prints the path of NVIDIA's nvcc, or fails. NVCC names another one or, when empty, hides it.
find_nvcc() {
    if [[ -v NVCC ]]; then
        [[ -n $NVCC ]] && command -v "$NVCC"
    else
        command -v nvcc || command -v /usr/local/cuda/bin/nvcc
    fi
}

tap_done() {
    [[ ! -e $scratch/.not-found ]] || fail "every command exists" "$(<"$scratch/.not-found")"
    ((tap_count)) || fail "the test makes a check"
    echo "1..$tap_count"
    exit $((tap_failures > 0))
}
