# shellcheck shell=bash
# TAP for shell tests. Source this file, make checks, and end with tap_done.
#
# It gives a test $source_dir, $build_dir, $stage and $scratch, an empty folder that is removed at
# exit, and puts the staged tools on PATH, so that a test can also be run by hand.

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

# check_equal NAME ACTUAL EXPECTED
check_equal() {
    if [[ $2 == "$3" ]]; then
        pass "$1"
    else
        fail "$1" "$(diff -u --label expected --label actual <(echo "$3") <(echo "$2"))"
    fi
}

# check_match NAME TEXT PATTERN: expects a line that matches the extended regular expression.
check_match() {
    if grep -Eq -e "$3" <<<"$2"; then
        pass "$1"
    else
        fail "$1" "no line matches: $3" "$2"
    fi
}

# check_no_match NAME TEXT PATTERN
check_no_match() {
    local lines
    lines=$(grep -E -e "$3" <<<"$2")
    if (($? == 1)); then
        pass "$1"
    else
        fail "$1" "no line should match: $3" "$lines"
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
    echo "1..$tap_count"
    exit $((tap_failures > 0))
}
