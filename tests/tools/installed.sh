#!/usr/bin/env bash
# An installation works by itself, also after it was moved to a folder with an awkward name.
. "$(dirname "$0")/../harness/tap.sh"

unset MAKEFLAGS MFLAGS MAKELEVEL
project=$source_dir/tests/tools/project
make=(make -s -C "$build_dir" prefix=/opt/heddle "DESTDIR=$scratch/root")
check "make install" "${make[@]}" install
prefix="$scratch/moved here"
cp -a "$scratch/root/opt/heddle" "$prefix"
check "make uninstall" "${make[@]}" uninstall
check_silent "uninstalling leaves no file" find "$scratch/root" ! -type d

check_silent "no link is broken or absolute" find "$prefix" -type l \( -xtype l -o -lname '/*' \)
check_equal "nothing can shadow a real driver" "$(cd "$prefix" && echo lib/* include/*)" \
    "lib/heddle lib/pkgconfig include/heddle"
check_no_match "nothing loads from the build" \
    "$(find "$prefix" -type f -perm -u+x -exec readelf -d {} + 2>/dev/null | grep -E 'PATH|NEEDED')" "stage/"

cd "$scratch" || exit 99
bare=(env -i "PATH=$prefix/bin:/usr/bin:/bin" "HOME=$scratch" HEDDLE_NVCC=)
check "heddle-cc builds" "${bare[@]}" heddle-cc -O2 -rdc=true "$project/main.cu" "$project/scale.cu" -o app
for mode in always never; do
    run env -i "HOME=$scratch" HEDDLE_JIT=$mode ./app
    check_match "the program runs with HEDDLE_JIT=$mode" "$out$err" "^42 for 800 on Heddle"
done
check_match "on the installed libraries" "$(ldd app)" "libcuda\.so\.1 => $prefix/"
run "${bare[@]}" heddle run nvidia-smi -L
check_match "heddle run finds its tools" "$out$err" "^GPU 0: Heddle"
if nvcc=$(find_nvcc); then
    printf '#include <nvml.h>\nint main() { return nvmlInit(); }\n' >monitor.cu
    check "the nvcc wrapper finds its headers" "${bare[@]}" "HEDDLE_NVCC=$nvcc" heddle run nvcc monitor.cu -lnvidia-ml -o monitor
    check "and its programs find their libraries" env -i ./monitor
else
    skip "the nvcc wrapper" "nvcc is not installed"
fi

# pkg-config escapes its output for a shell.
eval "flags=($(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags --libs heddle))"
# shellcheck disable=SC2154
check "a C program builds with heddle.pc" cc "$project/query.c" "${flags[@]}" -o query
run env -i HEDDLE_DEVICES=3 ./query
check_match "and runs" "$out$err" "^3 of Heddle"

completions() {
    # shellcheck source=packaging/completion.bash
    . "$prefix/share/bash-completion/completions/heddle"
    COMP_WORDS=(heddle "$@") COMP_CWORD=$#
    _heddle heddle
    echo "${COMPREPLY[*]}"
}
check_equal "completion of a command" "$(completions ins)" inspect
check_equal "completion of an option" "$(completions run --thr)" --threads
check_equal "completion of a value" "$(completions run --jit = a)" "auto always"
tap_done
