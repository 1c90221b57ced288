// Texture objects in every geometry, address mode, filter mode and format, against the formulas of
// the programming guide.
#include "tests/texture/texture.cuh"

enum Call {
    FETCH,
    TEX_1D,
    TEX_2D,
    TEX_3D,
    LAYERED_1D,
    LAYERED_2D,
    CUBE,
    LAYERED_CUBE,
    GATHER,
    LEVEL,
    GRADIENT,
    CUBE_GRADIENT
};
enum { COUNT = 203 }; // the last warp is partial

// Odd lanes use the second texture. A place is x, y, z and a layer, level or gradient.
__global__ void sample(Call call, cudaTextureObject_t even, cudaTextureObject_t odd,
                       const float4 *places, float4 *results)
{
    cudaTextureObject_t t = threadIdx.x % 2 ? odd : even;
    float4 p = places[threadIdx.x], &result = results[threadIdx.x];
    switch (call) {
    case FETCH: result = tex1Dfetch<float4>(t, int(p.x)); break;
    case TEX_1D: result = tex1D<float4>(t, p.x); break;
    case TEX_2D: result = tex2D<float4>(t, p.x, p.y); break;
    case TEX_3D: tex3D(&result, t, p.x, p.y, p.z); break;
    case LAYERED_1D: result = tex1DLayered<float4>(t, p.x, int(p.w)); break;
    case LAYERED_2D: result = tex2DLayered<float4>(t, p.x, p.y, int(p.w)); break;
    case CUBE: result = texCubemap<float4>(t, p.x, p.y, p.z); break;
    case LAYERED_CUBE: result = texCubemapLayered<float4>(t, p.x, p.y, p.z, int(p.w)); break;
    case GATHER: result = tex2Dgather<float4>(t, p.x, p.y, 1); break;
    case LEVEL: result = tex2DLod<float4>(t, p.x, p.y, p.w); break;
    case GRADIENT:
        result = tex2DGrad<float4>(t, p.x, p.y, make_float2(p.w, 0), make_float2(0, p.w));
        break;
    case CUBE_GRADIENT:
        result = texCubemapGrad<float4>(t, 0, 0, 1, make_float4(p.w, 0, 0, 0),
                                        make_float4(0, p.w, 0, 0));
        break;
    }
}

// Since CUDA 12 a program may have these names.
struct texture;
int surface;

static float4 *places, *results;

static void run(Call call, cudaTextureObject_t even, cudaTextureObject_t odd = 0)
{
    sample<<<1, COUNT>>>(call, even, odd ? odd : even, places, results);
    CHECK_SYNC();
}

static const int size[3] = {8, 4, 2};
static const float border = -7;
static float2 texels[8 * 4 * 2];

// -1 for the border.
static int address(int index, int extent, cudaTextureAddressMode mode)
{
    int folded = (index % (2 * extent) + 2 * extent) % (2 * extent);
    switch (mode) {
    case cudaAddressModeWrap: return folded % extent;
    case cudaAddressModeMirror: return folded < extent ? folded : 2 * extent - 1 - folded;
    case cudaAddressModeClamp: return index < 0 ? 0 : index < extent ? index : extent - 1;
    default: return index >= 0 && index < extent ? index : -1;
    }
}

// The second channel, at coordinates in texels.
static double expected_sample(const float2 *slice, int dimensions, const float *at,
                              cudaTextureAddressMode mode, bool linear)
{
    double sum = 0;
    for (int corner = 0; corner < (linear ? 1 << dimensions : 1); corner++) {
        double weight = 1;
        int offset = 0, stride = 1;
        bool outside = false;
        for (int n = 0; n < dimensions; stride *= size[n++]) {
            double x = linear ? at[n] - 0.5 : at[n], alpha = rint((x - floor(x)) * 256) / 256;
            int side = corner >> n & 1, index = address(int(floor(x)) + side, size[n], mode);
            weight *= !linear ? 1 : side ? alpha : 1 - alpha;
            outside |= index < 0;
            offset += index * stride;
        }
        sum += weight * (outside ? border : slice[offset].y);
    }
    return sum;
}

static void check_modes(Call call, int dimensions, bool layered, const cudaResourceDesc &resource)
{
    for (int variant = 0; variant < 16; variant++) {
        auto mode = cudaTextureAddressMode(variant % 4);
        bool linear = variant & 4, normalized = variant & 8;
        CHECK_CONTEXT("call %d, address mode %d, linear %d, normalized %d", call, mode, linear,
                      normalized);
        cudaTextureDesc sampling = sampling_of(mode, cudaTextureFilterMode(linear), normalized);
        sampling.borderColor[1] = border;
        cudaTextureObject_t texture = make_texture(resource, sampling);
        if (!normalized && mode != cudaAddressModeBorder)
            mode = cudaAddressModeClamp;

        // From three periods below to three above, and never halfway between two weights.
        float at[COUNT][3];
        for (int i = 0; i < COUNT; i++) {
            float *place = &places[i].x;
            for (int n = 0; n < 3; n++) {
                int range = size[n] * 1024 * (i % 2 ? 1 : 6);
                at[i][n] =
                    float((int(check::mix(3 * i + n) % range) - (i % 2 ? 0 : range / 2)) | 1) /
                    1024;
                place[n] = normalized ? at[i][n] / size[n] : at[i][n];
            }
            places[i].w = float(i % 3);
        }
        run(call, texture);
        for (int i = 0; i < COUNT; i++) {
            int layer = layered && i % 3 ? 1 : 0; // of two, so the third is clamped
            const float2 *slice = texels + layer * size[0] * (dimensions > 1 ? size[1] : 1);
            if (!CHECK_NEAR(results[i].y, expected_sample(slice, dimensions, at[i], mode, linear),
                            1e-4))
                break;
        }
        CHECK_CUDA(cudaDestroyTextureObject(texture));
    }
}

static void check_geometries()
{
    for (float2 &texel : texels)
        texel = make_float2(0, float(check::mix(unsigned(&texel - texels)) % 100));
    check_modes(TEX_1D, 1, false, resource_of(make_array(texels, {8, 0, 0})));
    check_modes(TEX_2D, 2, false, resource_of(make_array(texels, {8, 4, 0})));
    check_modes(TEX_3D, 3, false, resource_of(make_array(texels, {8, 4, 2})));
    check_modes(LAYERED_1D, 1, true, resource_of(make_array(texels, {8, 0, 2}, cudaArrayLayered)));
    check_modes(LAYERED_2D, 2, true, resource_of(make_array(texels, {8, 4, 2}, cudaArrayLayered)));

    cudaResourceDesc pitched = {};
    pitched.resType = cudaResourceTypePitch2D;
    auto &rows = pitched.res.pitch2D;
    rows = {nullptr, cudaCreateChannelDesc<float2>(), 8, 4, 0};
    CHECK_CUDA(cudaMallocPitch(&rows.devPtr, &rows.pitchInBytes, 64, 4));
    CHECK_CUDA(cudaMemcpy2D(rows.devPtr, rows.pitchInBytes, texels, 64, 64, 4, cudaMemcpyDefault));
    check_modes(TEX_2D, 2, false, pitched);

    CHECK_CONTEXT("gather");
    cudaTextureDesc point = sampling_of(cudaAddressModeClamp, cudaFilterModePoint, false);
    places[0] = make_float4(3, 2, 0, 0);
    places[1] = make_float4(NAN, INFINITY, 0, 0);
    run(GATHER,
        make_texture(resource_of(make_array(texels, {8, 4, 0}, cudaArrayTextureGather)), point));
    CHECK(results[0].x == texels[18].y && results[0].y == texels[19].y);
    CHECK(results[0].z == texels[11].y && results[0].w == texels[10].y);
    CHECK_EQ(results[1].x, texels[24].y);

    CHECK_CONTEXT("two buffers in one warp");
    cudaResourceDesc buffer = {};
    buffer.resType = cudaResourceTypeLinear;
    buffer.res.linear = {rows.devPtr, cudaCreateChannelDesc<float>(), 64};
    cudaTextureObject_t singles = make_texture(buffer, point);
    buffer.res.linear.desc = cudaCreateChannelDesc<float2>();
    for (int i = 0; i < COUNT; i++)
        places[i].x = float((i >> 1) - 4);
    run(FETCH, singles, make_texture(buffer, point));
    for (int i = 0, x = -4; i < COUNT - 1; i += 2, x++) {
        CHECK_EQ(results[i].x, x >= 0 && x < 16 && x % 2 ? texels[x / 2].y : 0);
        CHECK_EQ(results[i + 1].y, x >= 0 && x < 8 ? texels[x].y : 0);
    }
    CHECK_CUDA(cudaFree(rows.devPtr));
}

// Whole warps inside the image take a shorter path, and a shorter one yet at the texels' centres.
static void check_interior()
{
    cudaResourceDesc resource = resource_of(make_array(texels, {8, 4, 0}));
    for (int variant = 0; variant < 8; variant++) {
        bool linear = variant & 1, normalized = variant & 2, centres = variant & 4;
        CHECK_CONTEXT("interior, variant %d", variant);
        float at[COUNT][2];
        for (int i = 0; i < COUNT; i++) {
            for (int n = 0; n < 2; n++) {
                unsigned random = check::mix(2 * i + n);
                at[i][n] = 0.5f + (centres ? float(random % size[n])
                                           : float(random % (1024 * (size[n] - 1)) | 1) / 1024);
                (&places[i].x)[n] = normalized ? at[i][n] / size[n] : at[i][n];
            }
        }
        run(TEX_2D, make_texture(resource, sampling_of(cudaAddressModeBorder,
                                                       cudaTextureFilterMode(linear), normalized)));
        for (int i = 0; i < COUNT; i++)
            CHECK_NEAR(results[i].y,
                       expected_sample(texels, 2, at[i], cudaAddressModeBorder, linear), 1e-4);
    }
    CHECK_CONTEXT("a buffer alone");
    cudaResourceDesc buffer = {};
    buffer.resType = cudaResourceTypeLinear;
    buffer.res.linear = {places, cudaCreateChannelDesc<float4>(), 100 * sizeof(float4)};
    for (int i = 0; i < COUNT; i++)
        places[i] = make_float4(float(i - 1), 0, 0, float(i + 1));
    run(FETCH, make_texture(buffer, {}));
    for (int i = 0; i < COUNT; i++)
        CHECK_EQ(results[i].w, i <= 100 ? i : 0);
}

static void check_cubes()
{
    // A texel holds its own index.
    float numbers[12 * 16];
    for (float &number : numbers)
        number = float(&number - numbers);
    for (int i = 0; i < 192; i++) {
        float s = (i % 4 - 1.5f) / 2, t = ((i >> 2) % 4 - 1.5f) / 2, layer = float(i >= 96);
        const float4 directions[6] = {{1, -t, -s, layer}, {-1, -t, s, layer}, {s, 1, t, layer},
                                      {s, -1, -t, layer}, {s, -t, 1, layer},  {-s, -t, -1, layer}};
        places[i] = directions[i / 16 % 6];
    }
    CHECK_CONTEXT("cubemaps");
    cudaTextureDesc sampling = sampling_of(cudaAddressModeClamp, cudaFilterModeLinear, true);
    cudaResourceDesc cube = resource_of(make_array(numbers, {4, 4, 6}, cudaArrayCubemap));
    run(CUBE, make_texture(cube, sampling));
    for (int i = 0; i < 192; i++)
        CHECK_EQ(results[i].x, i % 96);
    run(LAYERED_CUBE, make_texture(resource_of(make_array(numbers, {4, 4, 12},
                                                          cudaArrayCubemap | cudaArrayLayered)),
                                   sampling));
    for (int i = 0; i < 192; i++)
        CHECK_EQ(results[i].x, i);

    // A quarter of a texel from the right edge of +z, whose neighbour is the left edge of +x.
    places[0] = make_float4(0.875f, 0.25f, 1, 0);
    run(CUBE, make_texture(cube, sampling));
    CHECK_EQ(results[0].x, 71);
    sampling.seamlessCubemap = 1;
    run(CUBE, make_texture(cube, sampling));
    CHECK_EQ(results[0].x, 0.75 * 71 + 0.25 * 4);
}

// Each level is 10 times its number throughout.
static cudaResourceDesc make_mipmap(size_t faces)
{
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeMipmappedArray;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaMipmappedArray_t &mipmap = resource.res.mipmap.mipmap;
    CHECK_CUDA(cudaMallocMipmappedArray(&mipmap, &format, {8, 8, faces}, 99,
                                        faces ? cudaArrayCubemap : 0));
    cudaArray_t level;
    for (unsigned n = 0; n < 4; n++) {
        float values[6 * 64];
        for (float &value : values)
            value = 10.0f * n;
        CHECK_CUDA(cudaGetMipmappedArrayLevel(&level, mipmap, n));
        transfer(level, values, cudaMemcpyHostToDevice);
    }
    CHECK_ERROR(cudaGetMipmappedArrayLevel(&level, mipmap, 4), cudaErrorInvalidValue);
    cudaGetLastError();
    return resource;
}

static void check_mipmaps()
{
    CHECK_CONTEXT("mipmaps");
    cudaResourceDesc resource = make_mipmap(0);
    cudaTextureDesc sampling = sampling_of(cudaAddressModeWrap, cudaFilterModeLinear, true);
    sampling.maxMipmapLevelClamp = 99;
    for (int i = 0; i < COUNT; i++)
        places[i] = make_float4(0.3f * i, 0.7f * i, 0, (i % 20 - 3.5f) / 4);
    run(LEVEL, make_texture(resource, sampling));
    for (int i = 0; i < COUNT; i++)
        CHECK_EQ(results[i].x, 10 * fmin(fmax(round(places[i].w), 0), 3));

    sampling.mipmapFilterMode = cudaFilterModeLinear;
    sampling.disableTrilinearOptimization = 1;
    cudaResourceViewDesc view = {cudaResViewFormatFloat1, 8, 8, 0, 1, 2, 0, 0};
    run(LEVEL, make_texture(resource, sampling, &view));
    for (int i = 0; i < COUNT; i++)
        CHECK_EQ(results[i].x, 10 + 10 * fmin(fmax(places[i].w, 0), 1));

    cudaTextureDesc limited = sampling;
    limited.mipmapLevelBias = 0.5f;
    limited.minMipmapLevelClamp = 0.25f;
    limited.maxMipmapLevelClamp = 2.5f;
    run(LEVEL, make_texture(resource, limited));
    for (int i = 0; i < COUNT; i++)
        CHECK_EQ(results[i].x, 10 * fmin(fmax(places[i].w + 0.5, 0.25), 2.5));

    for (int i = 0; i < COUNT; i++)
        places[i].w = float(1 << i % 4) / 8;
    run(GRADIENT, make_texture(resource, sampling));
    for (int i = 0; i < COUNT; i++)
        CHECK_NEAR(results[i].x, 10 * (i % 4), 0.1);
    // A face is two units wide.
    cudaResourceDesc cube = make_mipmap(6);
    run(CUBE_GRADIENT, make_texture(cube, sampling));
    for (int i = 0; i < COUNT; i++)
        CHECK_NEAR(results[i].x, 10 * fmax(i % 4 - 1, 0), 0.1);
    CHECK_CUDA(cudaFreeMipmappedArray(cube.res.mipmap.mipmap));
    CHECK_CUDA(cudaFreeMipmappedArray(resource.res.mipmap.mipmap));
}

template <class T>
static float4 read_as_floats(T texel, cudaChannelFormatDesc format = cudaCreateChannelDesc<T>(),
                             bool srgb = false)
{
    cudaTextureDesc sampling = sampling_of(cudaAddressModeClamp, cudaFilterModeLinear, false);
    bool integers =
        format.f == cudaChannelFormatKindSigned || format.f == cudaChannelFormatKindUnsigned;
    sampling.readMode = format.f == cudaChannelFormatKindFloat ? cudaReadModeElementType
                                                               : cudaReadModeNormalizedFloat;
    sampling.sRGB = srgb && integers;
    for (int i = 0; i < COUNT; i++)
        places[i] = make_float4(0.5f, 0.5f, 0, 0);
    run(TEX_2D, make_texture(resource_of(make_array(&texel, {1, 1, 0}, 0, format)), sampling));
    return results[0];
}

__global__ void read_integers(cudaTextureObject_t bytes, cudaTextureObject_t shorts,
                              cudaTextureObject_t words)
{
    char4 c = tex1D<char4>(bytes, 0);
    DEVICE_CHECK(c.x == -128 && c.y == -1 && c.z == 0 && c.w == 127);
    DEVICE_CHECK(tex1D<unsigned short>(shorts, 0) == 65535);
    int2 i = tex1D<int2>(words, 0);
    DEVICE_CHECK(i.x == -2147483647 && i.y == 0x7FA00001);
}

static void check_formats()
{
    CHECK_CONTEXT("formats");
    float4 v = read_as_floats(make_uchar4(0, 51, 254, 255));
    CHECK(v.x == 0 && v.y == 0.2f && v.z == 254 / 255.0f && v.w == 1);
    v = read_as_floats(make_char4(-128, -127, 0, 127));
    CHECK(v.x == -1 && v.y == -1 && v.z == 0 && v.w == 1);
    v = read_as_floats(make_short2(-32768, 100));
    CHECK(v.x == -1 && v.y == 100 / 32767.0f);
    v = read_as_floats(make_ushort2(65535, 13107),
                       cudaCreateChannelDesc<cudaChannelFormatKindUnsignedNormalized16X2>());
    CHECK(v.x == 1 && v.y == 0.2f);
    v = read_as_floats(make_ushort4(0xC100, 0x0001, 0x7C00, 0x7E00), cudaCreateChannelDescHalf4());
    CHECK(v.x == -2.5f && v.y == 0x1p-24f && v.z == INFINITY && isnan(v.w));
    v = read_as_floats(make_uchar4(0, 188, 255, 51), cudaCreateChannelDesc<uchar4>(), true);
    CHECK(v.x == 0 && fabs(v.y - 0.5029) < 2e-3 && v.z == 1 && v.w == 0.2f);

    cudaTextureDesc point = {};
    char4 bytes = {-128, -1, 0, 127};
    unsigned short highest = 65535;
    int2 words = {-2147483647, 0x7FA00001};
    read_integers<<<1, 1>>>(make_texture(resource_of(make_array(&bytes, {1, 0, 0})), point),
                            make_texture(resource_of(make_array(&highest, {1, 0, 0})), point),
                            make_texture(resource_of(make_array(&words, {1, 0, 0})), point));
    CHECK_SYNC();
}

// Reads each texel, and writes it to its mirror image along x.
template <class T>
__device__ void mirror(cudaSurfaceObject_t from, cudaSurfaceObject_t to, int shape)
{
    int x = threadIdx.x * sizeof(T), other = (blockDim.x - 1) * sizeof(T) - x, y = threadIdx.y,
        z = threadIdx.z;
    switch (shape) {
    case cudaSurfaceType1D: surf1Dwrite(surf1Dread<T>(from, x), to, other); break;
    case cudaSurfaceType2D: surf2Dwrite(surf2Dread<T>(from, x, y), to, other, y); break;
    case cudaSurfaceType3D: surf3Dwrite(surf3Dread<T>(from, x, y, z), to, other, y, z); break;
    case cudaSurfaceType1DLayered:
        surf1DLayeredwrite(surf1DLayeredread<T>(from, x, z), to, other, z);
        break;
    case cudaSurfaceType2DLayered:
        surf2DLayeredwrite(surf2DLayeredread<T>(from, x, y, z), to, other, y, z);
        break;
    default: surfCubemapwrite(surfCubemapread<T>(from, x, y, z), to, other, y, z); break;
    }
}

__global__ void mirror_any(cudaSurfaceObject_t from, cudaSurfaceObject_t to, int shape, int bytes)
{
    switch (bytes) {
    case 1: mirror<unsigned char>(from, to, shape); break;
    case 2: mirror<short>(from, to, cudaSurfaceType2D); break;
    case 4: mirror<float>(from, to, cudaSurfaceType3D); break;
    case 8: mirror<int2>(from, to, cudaSurfaceType2D); break;
    default: mirror<float4>(from, to, cudaSurfaceType2DLayered); break;
    }
}

static cudaSurfaceObject_t make_surface(cudaArray_t array)
{
    cudaResourceDesc resource = resource_of(array);
    cudaSurfaceObject_t surface;
    CHECK_CUDA(cudaCreateSurfaceObject(&surface, &resource));
    return surface;
}

template <class T> static void check_surface(int shape, cudaExtent extent, unsigned flags = 0)
{
    CHECK_CONTEXT("surface of shape %#x with %zu bytes", shape, sizeof(T));
    T before[5 * 5 * 6], after[5 * 5 * 6] = {};
    for (size_t i = 0; i < sizeof before; i++)
        ((unsigned char *)before)[i] = (unsigned char)check::mix(unsigned(i));
    cudaArray_t from = make_array(before, extent, flags | cudaArraySurfaceLoadStore);
    cudaArray_t to = make_array(after, extent, flags | cudaArraySurfaceLoadStore);
    dim3 block(5, unsigned(at_least_one(extent.height)), unsigned(at_least_one(extent.depth)));
    cudaSurfaceObject_t source = make_surface(from);
    mirror_any<<<1, block>>>(source, make_surface(to), shape, sizeof(T));
    transfer(to, after, cudaMemcpyDeviceToHost);
    for (unsigned i = 0; i < block.x * block.y * block.z; i++)
        CHECK(memcmp((char *)&after[i], (char *)&before[i + 4 - i % 5 * 2], sizeof(T)) == 0);
    CHECK_CUDA(cudaDestroySurfaceObject(source));
    CHECK_CUDA(cudaFreeArray(from));
}

__global__ void cross_boundary(cudaSurfaceObject_t surface, bool trap)
{
    DEVICE_CHECK(surf2Dread<int>(surface, 8, 0, cudaBoundaryModeZero) == 0);
    DEVICE_CHECK(surf2Dread<int>(surface, 400, -3, cudaBoundaryModeClamp) == 2);
    surf2Dwrite(9, surface, -4, 1, cudaBoundaryModeZero);
    surf2Dwrite(8, surface, 8, 2, cudaBoundaryModeClamp);
    if (trap)
        surf2Dwrite(7, surface, 0, 2);
}

// Ends by faulting the context.
static void check_surfaces()
{
    check_surface<unsigned char>(cudaSurfaceType1D, {5, 0, 0});
    check_surface<unsigned char>(cudaSurfaceType1DLayered, {5, 0, 3}, cudaArrayLayered);
    check_surface<unsigned char>(cudaSurfaceTypeCubemap, {5, 5, 6}, cudaArrayCubemap);
    check_surface<short>(cudaSurfaceType2D, {5, 3, 0});
    check_surface<float>(cudaSurfaceType3D, {5, 3, 4});
    check_surface<int2>(cudaSurfaceType2D, {5, 4, 0});
    check_surface<float4>(cudaSurfaceType2DLayered, {5, 2, 3}, cudaArrayLayered);

    CHECK_CONTEXT("surface boundaries");
    int values[] = {1, 2, 3, 4};
    cudaArray_t array = make_array(values, {2, 2, 0}, cudaArraySurfaceLoadStore);
    cross_boundary<<<1, 1>>>(make_surface(array), false);
    transfer(array, values, cudaMemcpyDeviceToHost);
    CHECK_EACH(values, 4, i < 3 ? i + 1 : 8);
    cross_boundary<<<1, 1>>>(make_surface(array), true);
    CHECK_ERROR(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
}

int main()
{
    CHECK_CUDA(cudaMallocManaged(&places, COUNT * sizeof *places));
    CHECK_CUDA(cudaMallocManaged(&results, COUNT * sizeof *results));
    check_geometries();
    check_interior();
    check_cubes();
    check_mipmaps();
    check_formats();
    free_arrays();
    CHECK_CUDA(cudaFree(places));
    CHECK_CUDA(cudaFree(results));
    check_surfaces();
    free_arrays();
    return check_result();
}
