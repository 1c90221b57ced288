#!/usr/bin/env bash
# The libraries' sonames, symbol versions and headers; then, where NVIDIA's toolkit is installed,
# their constants, layouts, prototypes and exports against its own.
# shellcheck source=tests/harness/abi.sh
. "$(dirname "$0")/../harness/abi.sh"

for soname in lib{cublas,cublasLt}.so.{12,13} lib{cufft,cusolver}.so.{11,12} libcudnn.so.9 libcurand.so.10 libcusparse.so.12; do
    check_equal "$soname exports only its calls, with its name as their version" \
        "$(nm -D --defined-only "$libraries/$soname" | awk '$2 != "A" { print $3 }' |
            sed -E 's/^(__)?cu[a-z]*[A-Z][A-Za-z0-9_]*@@//' | sort -u)" "$soname"
done
check_equal "libnccl.so.2 exports only its calls, with no version" \
    "$(nm -D --defined-only "$libraries/libnccl.so.2" | sed -E 's/.* p?nccl[A-Za-z0-9_]*$/call/' | sort -u)" call
check_no_match "no library exports or imports a name of the BLAS, LAPACK or FFTW" \
    "$(nm -D "$libraries"/*.so*)" ' (cblas_|LAPACKE_|openblas_|fftwf?_|[sdcz]gemm_|xerbla_)'

# Each row has a library, how its constants' names start, and headers that can be used together.
rows='cublas CUBLAS cublas_v2.h cublasXt.h
cublas CUBLAS cublas.h
cublasLt CUBLASLT cublasLt.h
cufft CUFFT|CUDA_XT|LIB_FORMAT cufft.h cufftXt.h
curand CURAND curand.h
cusolver CUSOLVER cusolverDn.h cusolverSp.h cusolverRf.h cusolverSp_LOWLEVEL_PREVIEW.h
cusparse CUSPARSE cusparse.h cusparse_v2.h
nccl NCCL|nccl nccl.h'
while read -ra row; do
    check_headers c++11 "${row[@]:2}"
done <<<"$rows"
check_headers c++11 cudnn.h

require_toolkit
while read -ra row; do
    name=${row[0]}
    if [[ ! -f $toolkit/include/${row[2]} ]]; then
        skip "${row[2]}" "the toolkit lacks it"
        continue
    fi
    read_headers "${row[@]:2}"
    # A patch release differs from the next, and so do NCCL's releases, which are no part of CUDA's.
    sed -i -E '/ (NCCL_(MINOR|PATCH|SUFFIX)|[A-Z]*_VER_(MINOR|PATCH|BUILD)|[A-Z]*_VERSION(_CODE)?) /d' their-macros
    compare_constants "${row[1]}" 20
    [[ $name != @(cublasLt|cufft|nccl) ]] || compare_layouts "$name|cudaLibXt|cudaXt" 5
    compare_prototypes <(exports "$toolkit/lib64/lib$name.so") 20
    check_among "${row[2]}: its functions are exported" "$(cut -d '|' -f 1 declared)" \
        "$(exports "$libraries/lib$name.so")"
    if [[ ${row[2]} == cublas_v2.h ]]; then
        check_among "${row[2]}: functions have the same short names" \
            "$(grep -E '^#define cublas\w+ ' their-macros | grep -Fwf <(cut -d '|' -f 1 declared))" \
            "$("$clang" "${ours[@]}" -E -dM all.c)"
    fi
done <<<"$rows"

# cuDNN has releases of its own, and ours declares only what it provides.
minor_of() { awk '$2 == "CUDNN_MAJOR" && $3 != 9 { exit } $2 == "CUDNN_MINOR" { print $3 }' "$1/include/cudnn_version.h"; }
minor=$(minor_of "$toolkit" 2>/dev/null)
if ((${minor:-0} < 10 || minor > $(minor_of "$source_dir"))); then
    skip cudnn.h "the toolkit has no cuDNN from 9.10 to ours"
    tap_done
fi
read_headers cudnn.h
compare_layouts cudnnConvolution 20
compare_prototypes <(sh "$source_dir/lib/libraries/list" cudnn | awk '$2 == "provided" { print $1 }') 140
check_among "cudnn.h: its functions are exported" \
    "$(sed -n "s/^.-FunctionDecl[^']* \(cudnn[A-Za-z0-9_]*\) '.*/\1/p" tree)" "$(exports "$libraries/libcudnn.so")"
"$clang" "${ours[@]}" -E -dD all.c | grep -o '\bCUDNN_\w*' |
    grep -Ev 'MINOR|PATCHLEVEL|_VERSION$|_H_$' | sort -u >our-names
check_among "cudnn.h: its constants are cuDNN's, which adds types and statuses as it goes" \
    "$(grep -Ev '^CUDNN_(DATA|STATUS)_' our-names)" "$(grep -oh '\bCUDNN_\w*' tree their-macros)"
for file in tree their-macros; do
    grep -Fwf our-names "$file" | grep -Ev 'MINOR|PATCHLEVEL' >shared
    mv shared "$file"
done
compare_constants CUDNN 180
tap_done
