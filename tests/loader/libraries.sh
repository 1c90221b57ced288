#!/usr/bin/env bash
# Heddle's libraries win over others of the same name, however a program finds them.
# shellcheck disable=SC2016 # inner shells expand these
. "$(dirname "$0")/../harness/tap.sh"
cd "$scratch" || exit 99
ours=$(cd "$stage/lib/heddle" && pwd -P)
theirs=$PWD/toolkit
mkdir toolkit

# impostor FILE SONAME VERSION FUNCTION: a library whose function returns 35.
impostor() {
    echo "$3 { global: $4; };" >version.map
    echo "int $4(int *result) { return 35; }" |
        cc -shared -fPIC -x c - "-Wl,-soname,$2" -Wl,--version-script,version.map -o "toolkit/$1"
}
impostor libcudart.so.12.9.79 libcudart.so.12 libcudart.so.12 cudaRuntimeGetVersion
ln -s libcudart.so.12.9.79 toolkit/libcudart.so.12
ln -s libcudart.so.12 toolkit/libcudart.so
impostor libcudart.so.13 libcudart.so.13 libcudart.so.13 cudaRuntimeGetVersion
impostor libcudart-9335f6a2.so.12 libcudart-9335f6a2.so.12 libcudart.so.12 cudaRuntimeGetVersion
impostor libcudart.so.11.0 libcudart.so.11.0 libcudart.so.11.0 cudaRuntimeGetVersion
impostor libcudart_hooks.so libcudart_hooks.so "" cudaRuntimeGetVersion

cat >asks.c <<'SOURCE'
int cudaRuntimeGetVersion(int *version);
int ask(void)
{
    int version, status = cudaRuntimeGetVersion(&version);
    return status ? status : version / 1000;
}
SOURCE
echo 'int ask(void); int main(void) { return ask(); }' >main.c
cat >opens.c <<'SOURCE'
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
int main(int count, char **names)
{
    for (int i = 1; i < count; i++) {
        struct link_map *object;
        void *handle = dlopen(names[i], RTLD_NOW);
        if (!handle || dlinfo(handle, RTLD_DI_LINKMAP, &object))
            return puts(dlerror()), 1;
        int (*ask)(void) = dlsym(handle, "ask");
        ask ? printf("%d\n", ask()) : puts(object->l_name);
    }
}
SOURCE
pinned=("-Wl,--disable-new-dtags,-rpath,$theirs")
cc opens.c "${pinned[@]}" -o opens
for version in 12 13; do
    cc main.c asks.c toolkit/libcudart.so.$version "${pinned[@]}" -o program$version
    check_status "a program's RPATH names another runtime $version" 35 ./program$version
    check_status "and Heddle's outranks it" $version heddle run ./program$version
done
cc -shared -fPIC asks.c toolkit/libcudart.so.12 "${pinned[@]}" -o libasks.so
cc main.c "$PWD/libasks.so" -o indirect
check_status "so it does a library's RPATH" 12 heddle run ./indirect
check_status "in a child with a search path of its own" 12 \
    heddle run sh -c 'LD_LIBRARY_PATH=$1 ./indirect; exit' - "$theirs"
check_status "under env" 12 sh -c 'eval "$(heddle env)"; ./indirect'
check_status "under check" 12 heddle check ./indirect
check_status "under profile" 12 heddle profile ./indirect
LD_PRELOAD=$theirs/libcudart.so.13 check_status "but a path in LD_PRELOAD is the user's choice" 35 heddle run ./program13

# opens NAME EXPECTED LIBRARY...
opens() {
    run heddle run ./opens "${@:3}"
    check_equal "$1" "$status ${out//$'\n'/ }$err" "0 $2"
}
opens "dlopen of a library that needs one" 12 ./libasks.so
opens "dlopen by soname" "$ours/libcudart.so.13" libcudart.so.13
opens "by full path" "$ours/libcudart.so.12" "$theirs/libcudart.so.12.9.79"
opens "a link with no version gets its target's" "$ours/libcudart.so.12" "$theirs/libcudart.so"
opens "one copy serves all its names" "$ours/libcudart.so.12 $ours/libcudart.so.12 $ours/libcudart.so.12" \
    libcudart.so.12 "$theirs/libcudart.so.12" toolkit/libcudart.so.12.9.79
opens "a driver's path on a machine with none" "$ours/libcuda.so.1 $ours/libnvidia-ml.so.1" \
    "$theirs/libcuda.so.1" "$theirs/libnvidia-ml.so.1"
opens "a version that Heddle lacks is left alone" "$theirs/libcudart.so.11.0" libcudart.so.11.0
opens "so is a similar name" "$theirs/libcudart_hooks.so" libcudart_hooks.so
cc -shared -fPIC asks.c toolkit/libcudart-9335f6a2.so.12 "${pinned[@]}" -o libwheel.so
opens "a wheel's renamed copy" 12 ./libwheel.so
opens "also once ours is loaded" "12 12" ./libasks.so ./libwheel.so
opens "and the next search is undisturbed" "12 12 $theirs/libcudart_hooks.so" \
    ./libasks.so ./libwheel.so libcudart_hooks.so

cat >torch.c <<'SOURCE'
#define QUESTION _ZN3sdp23can_use_cudnn_attentionERKNS_10sdp_paramsEb
volatile int checks[4] = {1, 1, 1, 1};
_Bool QUESTION(const void *parameters, _Bool debug) { return checks[0] & checks[1] & checks[2] & checks[3]; }
int ask(void) { return QUESTION(0, 0); }
SOURCE
cc -shared -fPIC torch.c -o libtorch_cuda.so
cp libtorch_cuda.so libother.so
opens "PyTorch, and no other, is told that cuDNN has no attention" "0 1" ./libtorch_cuda.so ./libother.so

for library in "$ours"/lib*.so.[0-9]*; do
    opens "${library##*/} by a path elsewhere" "$library" "$theirs/none/${library##*/}"
done

run env LD_AUDIT=/elsewhere/lib/heddle/heddle-loader.so:/tool.so heddle env --plain
check_match "another tool's audit module stays, and another Heddle's goes" "$out" \
    "^LD_AUDIT=$ours/heddle-loader.so:/tool.so\$"
tap_done
