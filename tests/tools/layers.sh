#!/bin/bash
# scripts/layers finds each way of using a higher layer, in a small tree made for it.
. "$(dirname "$0")/../harness/tap.sh"
cd "$scratch" || exit 99

# A tree in order: top uses low, by way of middle.
make_tree() {
    rm -rf lib build
    mkdir -p scripts drivers tools {.,build}/lib/{low,middle,top}
    printf '%s\n' lib/low 'lib/middle lib/low' 'lib/top lib/middle' >scripts/layers.txt
    for layer in low middle top; do
        echo "int $layer(void);" >"lib/$layer/$layer.h"
        echo "int $layer(void) { return 0; }" >"lib/$layer/$layer.c"
    done
    printf '%s\n' '#include "low/low.h"' 'int use(void) { return low(); }' >>lib/top/top.c
}

# verdict COMMAND: changes that tree, builds it and checks it.
verdict() {
    make_tree
    eval "$1"
    for layer in low middle top; do
        cc -Ilib -c "lib/$layer/$layer.c" -o "build/lib/$layer/$layer.o"
    done
    "$source_dir/scripts/layers" build 2>&1
    echo "status $?"
}

# refuses NAME COMMAND MESSAGE
refuses() {
    check_equal "$1" "$(verdict "$2")" "$3"$'\n''status 1'
}

check_equal "a tree in order passes" "$(verdict :)" "status 0"
refuses "an include of a higher layer" "echo '#include \"top/top.h\"' >>lib/low/low.c" \
    "lib/low/low.c: includes lib/top/top.h, which is not in a layer below it"
refuses "the same by a relative path" "echo '#include \"../top/top.h\"' >>lib/low/low.h" \
    "lib/low/low.h: includes lib/top/top.h, which is not in a layer below it"
refuses "a symbol declared by hand" "echo 'int top(void); int up(void) { return top(); }' >>lib/middle/middle.c" \
    "build/lib/middle/middle.o: needs top from lib/top, which is not below it"
refuses "a folder that is in no layer" "mkdir lib/new && touch lib/new/new.h" \
    "lib/new/new.h: is in no layer of scripts/layers.txt"
refuses "a source that was not built" "touch lib/low/more.c" "lib/low/more.c: has no object to check"
refuses "a cycle in the list" "sed -i '1s|\$| lib/top|' scripts/layers.txt" \
    "scripts/layers.txt: lib/low uses lib/top, which is not above it in the file"

tap_done
