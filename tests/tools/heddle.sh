#!/usr/bin/env bash
# The heddle command: options, run, devices, env and inspect.
# shellcheck disable=SC2016 # inner shells expand these
. "$(dirname "$0")/../harness/tap.sh"
command -v jq >/dev/null || skip_all "jq is not installed"
cd "$scratch" || exit 99
libraries=$(cd "$stage/lib/heddle" && pwd -P)

# refuses STATUS MESSAGE ARGUMENT...
refuses() {
    run heddle "${@:3}"
    check_match "heddle ${*:3}" "$status $out${err//$'\n'/ }" "^$1 (heddle|.*error).*$2"
}

check "--help" heddle --help
commands=$(sed -n 's/^  \([a-z]\+\) .*/\1/p' <<<"$out")
check_lines "it lists the commands" 8 echo "$commands"
manual=$(find "$source_dir/man" -name 'heddle*.1' -exec cat {} +)
for command in $commands; do
    check "$command --help" heddle "$command" --help
    check_among "the manual has each option of $command" "$(sed -nE 's/^  -(-[a-z-]+).*/\1/p' <<<"$out")" \
        "$(grep -oP '(Fl |\| )\K-[a-z-]+' <<<"$manual")"
done
check_status "no command" 2 heddle
refuses 2 "unknown command 'fly'" fly
refuses 2 "unknown option --fast" run --fast true
refuses 2 "--devices needs a value" run --devices
refuses 2 "which command" run
refuses 2 "HEDDLE_DEVICES.*sm_80" run --devices sm_1000 true
refuses 2 "HEDDLE_JIT.*always" run --jit sometimes true
refuses 2 "heddle-cc, not 'icc'" run --compiler icc true
refuses 2 "unexpected argument" devices extra
refuses 127 "not found" run no-such-command
refuses 127 "No such file" run ./no-such-file
refuses 126 "Permission denied" run "$scratch"
check_status "a full disk is an error" 1 sh -c 'heddle devices >/dev/full'

check_status "run keeps the exit status" 42 heddle run sh -c 'exit 42'
run heddle run printf '[%s]' --devices '' 'a b' '$x'
check_equal "run leaves the arguments alone" "$out" '[--devices][][a b][$x]'
run env LD_LIBRARY_PATH=/mine heddle run --threads=3 -- sh -c 'echo $HEDDLE_THREADS $LD_LIBRARY_PATH'
check_equal "run sets the options and the loader's path" "$out" "3 $libraries:/mine"
settings_of() { env -i "PATH=$PATH:/it's a \$folder" sh -c "$1" | grep -v ^_= | sort; }
check_equal "run inside run changes nothing" "$(settings_of 'heddle run heddle run env')" "$(settings_of 'heddle run env')"
check_equal "env gives a shell the environment of run" \
    "$(settings_of 'eval "$(heddle env --devices 2)"; env')" "$(settings_of 'heddle run --devices 2 env')"
run env HEDDLE_NVCC= heddle run sh -c '"$CUDA_HOME/bin/nvcc" --version && test -f "$CUDA_PATH/include/cuda.h"'
judge "with no toolkit, CUDA_HOME is shaped like one" 0 ""
HEDDLE_NVCC='' refuses 1 "nvcc was not found" run --compiler nvcc true

run heddle devices --devices 'sm_75:memory=2G, ascend' --threads 3
check_match "devices prints a table" "$out" '^ +0 +sm_75 +7\.5 +[0-9]+ +2 GiB +1024 '
run heddle devices --json --devices sm_75:memory=2G:sms=7,ascend --threads 3
check_equal "devices --json" \
    "$(jq -c '[.workers, .devices[0].memory_bytes, .devices[0].sms, .devices[1].max_threads_per_block]' <<<"$out")" \
    '[3,2147483648,7,2048]'
run env CUDA_VISIBLE_DEVICES=1 heddle devices --json --devices sm_75,sm_89
check_equal "devices honours CUDA_VISIBLE_DEVICES" "$(jq -c '[.devices[].model]' <<<"$out")" '["sm_89"]'

cat >tiny.cu <<'SOURCE'
__constant__ int table[5];
template <int N> __global__ __launch_bounds__(64) void fill(int *out, char step)
{
    __shared__ int shared[N];
    shared[threadIdx.x] = table[step];
    __syncthreads();
    out[threadIdx.x] = shared[N - 1 - threadIdx.x];
}
int main() { int *out; cudaMalloc(&out, 256); fill<64><<<1, 64>>>(out, 1); return cudaDeviceSynchronize(); }
SOURCE
check "heddle-cc builds a program" heddle-cc tiny.cu -o tiny
check "run runs it" heddle run ./tiny
mkdir toolkit
echo 'int cuInit(unsigned flags) { return 35; }' | cc -shared -x c - -Wl,-soname,libcuda.so.1 -o toolkit/libcuda.so.1
echo 'int cuInit(unsigned); int main(void) { return cuInit(0); }' >pinned.c
cc pinned.c toolkit/libcuda.so.1 "-Wl,--disable-new-dtags,-rpath,$PWD/toolkit" -o pinned
check_status "a program's RPATH names another driver" 35 ./pinned
check "and run outranks it" heddle run ./pinned
refuses 126 "compile it first" run ./tiny.cu
run heddle inspect tiny
check_match "inspect names the kernel" "$out" '^  kernel void fill<64>\(int\*, char\)$'
check_match "inspect names the variable" "$out" '^  constant table, 20 bytes$'
heddle inspect --ptx tiny >tiny.ptx
for file in tiny tiny.ptx tiny.cu; do
    run heddle inspect --json $file
    check_equal "inspect --json $file" \
        "$(jq -c '.modules[].kernels[] | [.parameters[].size, .shared_bytes, .max_threads, .error]' <<<"$out")" \
        '[8,1,256,64,null]'
done
cat >clusters.ptx <<'SOURCE'
.version 9.0
.target sm_90
.address_size 64
.entry sized() .blocksareclusters .reqntid 32 .reqnctapercluster 2, 3 { ret; }
.entry bounded() .explicitcluster .maxclusterrank 4 { ret; }
.entry plain() { ret; }
SOURCE
run heddle inspect --devices sm_90 clusters.ptx
check_equal "inspect shows what kernels say of clusters" "$(sed -n 's/^    cluster  *//p' <<<"$out")" \
    $'2x3x1 blocks, in which the grid is counted\nrequired, at most 4 blocks'
run heddle inspect --devices sm_90 --json clusters.ptx
check_equal "and so does its JSON" "$(jq -c '[.modules[].kernels[].cluster | .size, .max_blocks]' <<<"$out")" \
    '[[2,3,1],0,null,4,null,null]'
run heddle inspect --ir --kernel 'fill<' tiny
check_match "inspect --ir" "$out" 'barrier'
refuses 1 "no kernel matches" inspect --kernel empty tiny
refuses 2 "not a regular expression" inspect --kernel '(' tiny
refuses 1 "holds no PTX" inspect /bin/sh
refuses 1 "Is a directory" inspect .
sed 's/bar\.sync/bar.sink/' tiny.ptx >wrong.ptx
run heddle inspect wrong.ptx
check_match "inspect names a wrong instruction and its line" "$status $err" \
    "^1 .*\b$(grep -n bar.sink wrong.ptx | cut -d: -f1)\b.*bar\.sink"
size=$(stat -c %s tiny)
for length in 0 3 63 700 $((size / 2)) $((size - 70)); do
    head -c $length tiny >short
    run heddle inspect short
    check_match "inspect survives a file cut to $length bytes" "$status" '^[01]$'
done

run heddle run --devices sm_90 printenv NVCC_APPEND_FLAGS
check_match "nvcc gains the PTX of an a target" "$out" 'code=compute_90a$'
run heddle run --devices sm_120,sm_90 printenv NVCC_APPEND_FLAGS
check_match "unless some device would not run it" "$out" 'code=compute_90$'

if nvcc=$(find_nvcc); then
    "$nvcc" -arch=compute_80 -c tiny.cu -o ptx.o
    "$nvcc" -arch=compute_80 -s ptx.o -o static -forward-unknown-to-host-compiler
    "$nvcc" -arch=compute_80 -cudart shared ptx.o -o shared
    "$nvcc" -cudart shared -gencode arch=compute_80,code=sm_80 tiny.cu -o no-ptx
    "$nvcc" -cudart shared -arch=compute_89 tiny.cu -o newer
    check "run runs a program from nvcc" heddle run ./shared
    "$nvcc" -cudart shared -arch=sm_80 ptx.o -o linked
    check "inspect passes over the empty image that nvcc links in" heddle inspect linked
    refuses 1 "holds no PTX" inspect no-ptx
    refuses 126 "static CUDA runtime.*stripped.*-cudart shared" run ./static
    refuses 126 "no PTX.*code=compute_80" run ./no-ptx
    refuses 126 "newer than the device's, sm_80.*--devices sm_89" run ./newer
    check "which runs on a newer device" heddle run --devices sm_89 ./newer
    check "even beside an older one" heddle run --devices sm_89,sm_75 ./newer
    "$nvcc" -cudart shared -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90a,code=compute_90a tiny.cu -o mixed
    check "PTX stands in for machine code" heddle run --devices sm_86 ./mixed
    check "an a target runs on its device, beside a newer one" heddle run --devices sm_90,sm_120 ./mixed
    refuses 126 "other than the device's, sm_120.*--devices sm_90" run --devices sm_120 ./mixed
    run heddle inspect ./mixed
    check_match "inspect names the suffix" "$out" 'for sm_90a'
    run heddle run --force ./no-ptx
    check_match "--force starts it anyway, and its launch is refused" "$status $err" '^209 heddle: error: the image holds no PTX'
else
    skip "programs from nvcc" "nvcc is not installed"
fi
# A yield in each round would make these correct loops several times slower.
cat >paced.cu <<'CU'
extern __shared__ float row[];
#define FOR_OTHERS _Pragma("unroll 1") for (int i = threadIdx.x + 1; i < n; i += blockDim.x)
extern "C" __global__ void once(int n) { __syncthreads(); float first = *(volatile float *)row; FOR_OTHERS row[i * i] = first; }
extern "C" __global__ void each(int n) { __syncthreads(); FOR_OTHERS row[i * i] = *(volatile float *)row; }
CU
check "kernels that read a shared word, and fill the rest in a loop" heddle-cc -ptx paced.cu
order() { heddle inspect --ir --kernel "$1" paced.ptx | grep -oE 'load\S*shared|yield|store|branch' | sed 's/load.*/load/' | xargs; }
check_match "a warp gives way before the loop" "$(order once)" '^[^y]*load yield [^y]*branch [^y]*store[^y]*$'
check_match "and never inside it" "$(order each)" '^[^y]*load [^y]*store[^y]*$'
tap_done
