#!/usr/bin/env bash
# Installs Heddle, takes each example from its rendered page as a reader would, and runs its session.
# shellcheck source=tests/harness/tap.sh
. "$(dirname "$0")/../harness/tap.sh"
command -v mandoc >/dev/null || skip_all 'mandoc is not installed'

prefix=$scratch/prefix
check 'Heddle installs' env MAKEFLAGS= make -C "$build_dir" install prefix="$prefix" DESTDIR= || tap_done
export PATH=$prefix/bin:${PATH//"$stage/bin:"/} PKG_CONFIG_PATH=$prefix/lib/pkgconfig
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

# Writes each example on a rendered page into a folder: its source, `commands` and `expected`.
extract() {
    mandoc -T ascii "$1" | sed 's/.\x08//g' | awk -v root="$scratch/examples" '
        /^ *Program: [^ ]*$/ {
            folder = root "/" $2
            system("mkdir -p \"" folder "\" && : >\"" folder "/expected\"")
            target = folder "/" $2
            indent = 0
            next
        }
        /^ *Session: heddle example / { target = folder "/expected"; blanks = ""; next }
        target == "" { next }
        /^ *$/ { blanks = blanks "\n"; next }
        !indent { indent = match($0, /[^ ]/) }
        match($0, /[^ ]/) < indent { target = ""; blanks = ""; next }
        {
            line = substr($0, indent)
            if (target ~ /expected$/ && sub(/^\$ /, "", line))
                print line > (folder "/commands")
            else
                print blanks line > target
            blanks = ""
        }'
}

for source in "$source_dir"/man/pages/*; do
    section=${source##*.}
    extract "$prefix/share/man/man${section:0:1}/${source##*/}"
done

check_equal 'the stage has the same pages as an installation' \
    "$(cd "$stage/share/man" && printf '%s\n' man*/*)" "$(cd "$prefix/share/man" && printf '%s\n' man*/*)"
check_match "a call's name leads to its family's page" \
    "$(mandoc -T ascii "$prefix/share/man/man3/cuStreamCreate.3heddle")" 'heddle-stream - '

run heddle example
check_equal 'heddle example lists the examples on the pages' "$(cut -d ' ' -f 1 <<<"$out" | sort)" \
    "$(find "$scratch/examples" -mindepth 1 -maxdepth 1 -printf '%f\n' | sed 's/\..*//' | sort)"
check_match 'the list has summaries' "$out" '^saxpy +Scale one vector.*program\.$'

for folder in "$scratch"/examples/*; do
    file=${folder##*/}
    cd "$folder" || exit 99
    if [[ $(<"$file") != "$(sed '/^\/\/ \$ /,$d' "$source_dir/man/examples/$file")" ]]; then
        fail "$file" 'the page does not show the program as it was written'
        continue
    fi
    if grep -q mpirun commands && ! { command -v mpirun && pkg-config ompi-c; } >/dev/null; then
        skip "$file" 'Open MPI is not installed'
        continue
    fi
    run sh -e commands
    if ((status == 0)) && [[ -s expected ]]; then
        check_equal "$file" "$out" "$(<expected)" || note "$err"
    else
        fail "$file" "exit status $status" "$out" "$err"
    fi
done

run heddle example copy
check_equal 'heddle example prints a file' "$out" "$(<"$source_dir/man/examples/copy.c")"
run heddle example --run copy
check_equal 'heddle example --run runs it' "$status $out" "0 $(<"$scratch/examples/copy.c/expected")"
check_status 'an unknown example is an error' 1 heddle example --run nothing
check_status '--run needs a name' 2 heddle example --run
tap_done
