// Samplers apart from their textures, and references with initializers. Only PTX has these.
// compilers: heddle-cc
// flags: -lcuda
#include "tests/texture/texture.cuh"

#include <cuda.h>

static const char independent[] = R"(
.version 7.0
.target sm_80, texmode_independent
.address_size 64
.global .texref image = {normalized_coords = 1};
.global .samplerref wraps = {addr_mode_0 = wrap};
.global .samplerref mirrors = {addr_mode_0 = mirror};
.global .samplerref borders = {addr_mode_0 = clamp_to_border, addr_mode_1 = clamp_to_edge};
.global .samplerref blends = {filter_mode = linear, force_unnormalized_coords = 1};
.global .samplerref plain;
.visible .entry run(.param .u64 out)
{
    .reg .b32 r<8>, x, y, lane;
    .reg .b64 d, chosen, other;
    .reg .pred p;
    ld.param.u64 d, [out];
    mov.u32 lane, %tid.x;
    mad.wide.u32 d, lane, 64, d;
    mov.f32 x, 1.375;
    mov.f32 y, 0.5;
    tex.2d.v4.f32.f32 {r0, r5, r6, r7}, [image, wraps, {x, y}];
    tex.2d.v4.f32.f32 {r1, r5, r6, r7}, [image, borders, {x, y}];
    tex.2d.v4.f32.f32 {r2, r5, r6, r7}, [image, plain, {x, y}];
    tex.2d.v4.f32.f32 {r3, r5, r6, r7}, [image, blends, {x, y}];
    st.global.v4.b32 [d], {r0, r1, r2, r3};
    mov.u64 chosen, wraps;
    mov.u64 other, mirrors;
    setp.eq.u32 p, lane, 0;
    selp.b64 chosen, chosen, other, p;
    tex.2d.v4.f32.f32 {r0, r5, r6, r7}, [image, chosen, {x, y}];
    tld4.r.2d.v4.f32.f32 {r1, r2, r6, r7}, [image, blends, {x, y}];
    tex.2d.v4.f32.f32 {r3, r5, r6, r7}, [image, wraps, {x, y}], {2, 0};
    st.global.v4.b32 [d+16], {r0, r1, r2, r3};
    txq.addr_mode_0.b32 r0, [mirrors];
    txq.filter_mode.b32 r1, [blends];
    txq.force_unnormalized_coords.b32 r2, [blends];
    txq.force_unnormalized_coords.b32 r3, [wraps];
    st.global.v4.b32 [d+32], {r0, r1, r2, r3};
    istypep.samplerref p, chosen;
    selp.b32 r0, 1, 0, p;
    istypep.texref p, chosen;
    selp.b32 r1, 1, 0, p;
    mov.u64 other, image;
    istypep.samplerref p, other;
    selp.b32 r2, 1, 0, p;
    txq.normalized_coords.b32 r3, [image];
    st.global.v4.b32 [d+48], {r0, r1, r2, r3};
    ret;
}
.visible .entry confuse(.param .u64 out)
{
    .reg .b32 r<4>;
    .reg .b64 d, handle;
    ld.param.u64 d, [out];
    mov.u64 handle, image;
    tex.2d.v4.f32.s32 {r0, r1, r2, r3}, [image, handle, {0, 0}];
    st.global.b32 [d], r0;
    ret;
})";

static const char unified[] = R"(
.version 7.0
.target sm_80
.address_size 64
.global .texref image = {width = 4, normalized_coords = 1, addr_mode_0 = wrap, filter_mode = linear};
.visible .entry run(.param .u64 out)
{
    .reg .b32 r<4>;
    .reg .b64 d;
    ld.param.u64 d, [out];
    tex.2d.v4.f32.f32 {r0, r1, r2, r3}, [image, {0f3FA00000, 0f3F000000}];
    st.global.b32 [d], r0;
    ret;
})";

// Binds `image` to one row of four texels.
static CUmodule load(const char *ptx, CUtexref *image)
{
    const float texels[] = {1, 2, 3, 4};
    CUarray array = (CUarray)make_array(texels, {4, 1, 0});
    CUmodule module;
    CHECK_CUDA(cuModuleLoadData(&module, ptx));
    CHECK_CUDA(cuModuleGetTexRef(image, module, "image"));
    CHECK_CUDA(cuTexRefSetArray(*image, array, CU_TRSA_OVERRIDE_FORMAT));
    return module;
}

static CUresult run(CUmodule module, const char *name, unsigned threads, float *out)
{
    CUfunction kernel;
    void *arguments[] = {&out};
    CHECK_CUDA(cuModuleGetFunction(&kernel, module, name));
    CHECK_CUDA(cuLaunchKernel(kernel, 1, 1, 1, threads, 1, 1, 0, nullptr, arguments, nullptr));
    return cuCtxSynchronize();
}

int main()
{
    check::Array<float> out(32);
    CUtexref image;

    // 1.25 wraps to the edge between the first two texels. The host can still change the fields.
    CUmodule module = load(unified, &image);
    CHECK_CUDA(run(module, "run", 1, out));
    CHECK(out[0] == 1.5f);
    CHECK_CUDA(cuTexRefSetAddressMode(image, 0, CU_TR_ADDRESS_MODE_CLAMP));
    CHECK_CUDA(run(module, "run", 1, out));
    CHECK(out[0] == 4);

    // Normalized, 1.375 is the middle of texel 5: that wraps to texel 1, and mirrors to texel 2.
    module = load(independent, &image);
    CHECK_CUDA(run(module, "run", 2, out));
    const float fetched[] = {2, 0, 4, 1.875f, 2, 1, 2, 4};
    CHECK_EACH(out, 8, fetched[i]);
    CHECK(out[16 + 4] == 3);
    const unsigned queried[] = {1, 1, 1, 0, 1, 0, 0, 1};
    const unsigned *answers = (const unsigned *)&out[8];
    CHECK_EACH(answers, 8, queried[i]);

    CHECK_ERROR(run(module, "confuse", 1, out), CUDA_ERROR_ILLEGAL_ADDRESS);
    return check_result();
}
