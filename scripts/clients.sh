# shellcheck shell=bash disable=SC2154 # ./dev sets the variables
# For ./dev test --clients: installs other people's packages, and runs tests/clients over them.

clients_folder=${HEDDLE_CLIENTS:-${XDG_CACHE_HOME:-$HOME/.cache}/heddle-clients}

# rows TABLE: prints a table of tests/clients, less its comments and blank lines.
rows() {
    grep -Ev '^\s*(#|$)' "tests/clients/$1"
}

# install_client NAME: makes that environment, unless it holds the packages that are asked for.
install_client() {
    local folder=$clients_folder/$1 wanted conda pip
    wanted=$(rows packages | awk -v name="$1" '$1 == name { $1 = ""; print }')
    [[ -n $wanted ]] || die "tests/clients/packages has no $1"
    [[ $(cat "$folder/packages" 2>/dev/null) != "$wanted" ]] || return 0
    command -v micromamba >/dev/null || die "--clients needs micromamba; see docs/testing.md"
    read -ra conda <<<"$(sed -n 's/^ conda //p' <<<"$wanted" | tr '\n' ' ')"
    read -ra pip <<<"$(sed -n 's/^ pip //p' <<<"$wanted" | tr '\n' ' ')"
    say "installing $1 in $folder"
    rm -rf "$folder"
    # Without the override, the solver offers no build for CUDA on a machine with no NVIDIA driver.
    CONDA_OVERRIDE_CUDA=12.9 quietly micromamba create --yes --prefix "$folder" --override-channels \
        --channel conda-forge "${conda[@]}" pip pytest
    ((${#pip[@]} == 0)) || quietly "$folder/bin/python" -m pip install --no-cache-dir "${pip[@]}"
    echo "$wanted" >"$folder/packages"
}

# is_selected FILE [PATH...]
is_selected() {
    local path
    (($# > 1)) || return 0
    for path in "${@:2}"; do
        [[ $1 != "$path" && $1 != "${path%/}"/* ]] || return 0
    done
    return 1
}

# count_results WORDS SUMMARY: the number before those words in pytest's summary.
count_results() {
    { grep -oE "[0-9]+ ($1)\b" <<<"$2" || true; } | awk '{ sum += $1 } END { print sum + 0 }'
}

# run_clients [PATH...]
run_clients() {
    local passed=0 failed=0 skipped=0 file client lists devices log status summary failures
    mkdir -p "$build/clients"
    while read -r -u 3 file client lists; do
        is_selected "tests/clients/$file" "$@" || continue
        install_client "$client"
        for devices in $lists; do
            log=$build/clients/${file//\//-}-$client-$devices.log
            status=0
            PATH=$clients_folder/$client/bin:$root/$build/stage/bin:$PATH PYTHONDONTWRITEBYTECODE=1 \
                heddle run --devices "$devices" -- python -m pytest -q --disable-warnings -p no:cacheprovider \
                "tests/clients/$file" >"$log" 2>&1 </dev/null || status=$?
            summary=$(grep -E '^[0-9]+ [a-z].* in [0-9.]+s' "$log" | tail -n 1) || summary="no results"
            failures=$(count_results 'failed|errors?' "$summary")
            ((failures || !status)) || failures=1 # it crashed
            ((!status)) || tail -n 100 "$log"
            sed -n 's/^figure: /    /p' "$log"
            echo "  $file, $client, on $devices: $summary"
            passed=$((passed + $(count_results 'passed|xfailed' "$summary")))
            skipped=$((skipped + $(count_results skipped "$summary")))
            failed=$((failed + failures))
        done
    done 3< <(rows suites)
    printf '\n%d passed, %d failed, %d skipped\n' $passed $failed $skipped
    ((failed == 0 && passed > 0))
}
