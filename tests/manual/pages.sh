#!/usr/bin/env bash
# The manual and docs/compatibility.md are complete, well-formed and current.
# shellcheck source=tests/harness/tap.sh
. "$(dirname "$0")/../harness/tap.sh"
manual=$stage/share/man

pages=()
for source in "$source_dir"/man/pages/*; do
    section=${source##*.}
    pages+=("$manual/man${section:0:1}/${source##*/}")
done

if command -v mandoc >/dev/null; then
    # A reference to another page can only be checked once the manual is installed.
    # Its status is 1 for remarks on style, such as those, and higher for anything worse.
    run mandoc -T lint "${pages[@]}"
    check_equal 'mandoc finds nothing wrong' \
        "$((status > 1))$(grep -Ev 'referenced manual not found|outdated mandoc.db' <<<"$out$err")" 0
else
    skip 'mandoc finds nothing wrong' 'mandoc is not installed'
fi

if command -v man >/dev/null; then
    run env -u MANPATH man -w heddle
    check_equal 'man finds heddle(1) through PATH' "$(realpath "$out")" "$(realpath "$manual")/man1/heddle.1"
else
    skip 'man finds heddle(1) through PATH' 'man is not installed'
fi

# Pages are named as heddle(1) in messages and docs, and by .Xr or .BR in other pages.
named=$(cd "$source_dir" && {
    grep -rhoE '\bheddle[-a-z]*\([137][a-z]*\)' README.md docs include lib drivers tools
    sed -nE 's/\\//g; s/^\.(Xr|BR) %?(heddle[-a-z]*) \(?([137][a-z]*).*/\2(\3)/p' man/pages/*
} | sort -u)
check_match 'the tools name their page' "$named" '^heddle\(1\)$'
check_among 'every page that is named is staged' "$named" \
    "$(find -L "$manual" -type f -printf '%f\n' | sed -E 's/\.([^.]*)$/(\1)/')"

settings=$(sed -n 's/^HD_SETTING(\([A-Z_]*\),.*/\1/p' "$source_dir/lib/util/settings.def")
described=$(sed -n '/^\.TP/{n;s/\\f[BR]\|\\%//gp}' "$manual/man7/heddle.7")
check_among 'heddle(7) describes every setting' "$settings" "$described"

check_silent 'every page of sections 3 and 7 has an example' \
    grep -L '^\.\\" example ' "$source_dir"/man/pages/*.{3heddle,7}
check_among 'every example is on a page' \
    "$(basename -a "$source_dir"/man/examples/* | sed 's/\.[^.]*$//')" \
    "$(sed -n 's/^\.\\" example //p' "$source_dir"/man/pages/*)"

# Each exported call leads to a page that names it.
calls=$(nm -D --defined-only "$stage"/lib/heddle/libcuda{.so.1,rt.so.13} |
    sed -nE 's/@.*//; s/(_v[0-9])?(_pt[ds][sz])?$//; s/.* (cu[A-Za-z0-9]*)$/\1/p' | sort -u)
documented=$(awk -v manual="$manual" '{
        link = manual "/man3/" $1 ".3heddle"
        found = 0
        if ((getline target < link) > 0 && sub(/^\.so /, "", target)) {
            while (!found && (getline line < (manual "/" target)) > 0)
                found = index(line, "\\fB" $1 "\\fP")
            close(manual "/" target)
        }
        close(link)
        if (found)
            print
    }' <<<"$calls")
check_lines 'there are at least 700 calls' 700 echo "$calls"
check_among 'every call has a page' "$calls" "$documented"

run sh "$source_dir/man/write-compatibility" "$source_dir" "$stage/lib/heddle/libcuda.so.1"
check_equal 'docs/compatibility.md is current (or: make compatibility)' \
    "$(<"$source_dir/docs/compatibility.md")" "$out"
tap_done
