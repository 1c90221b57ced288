"""CuPy's libraries against NumPy's and SciPy's."""

import cupy
import pytest
import scipy.stats
from comparing import agree

TYPES = ["float32", "complex128"]


@pytest.mark.parametrize("dtype", ["int32", "float16"] + TYPES)
def test_products(dtype):
    def work(s):
        a, b = s.array(3, 20, 30, dtype=dtype), s.array(30, 10, dtype=dtype)
        return a @ b, a[0].dot(b[:, 0]), s.np.einsum("bij,bkj->bik", a, a)

    agree(work)


@pytest.mark.parametrize("dtype", TYPES)
def test_linear_systems(dtype):
    def work(s):
        la = s.np.linalg
        a = s.array(3, 12, 12, dtype=dtype, low=-1, high=1) + 6 * s.np.eye(12, dtype=dtype)
        b = s.array(12, 2, dtype=dtype)
        square = a[0] @ a[0].conj().T
        upper = s.linalg.solve_triangular(a[1], b)
        fitted = la.lstsq(a[0, :, :5], b, rcond=None)[0]
        return la.solve(a[0], b), la.inv(a), la.slogdet(a)[1], la.cholesky(square), upper, fitted

    agree(work, 256)


@pytest.mark.parametrize("dtype", TYPES)
def test_decompositions(dtype):
    def work(s):
        la, a = s.np.linalg, s.array(14, 9, dtype=dtype, low=-1, high=1)
        u, values, vh = la.svd(a, full_matrices=False)
        q, r = la.qr(a)
        spectrum = la.eigh(a.conj().T @ a)[0]
        return values, u * values @ vh, abs(r), q @ r, spectrum, la.pinv(a), s.linalg.expm(a[:9])

    agree(work, 512)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_fft(dtype):
    def work(s):
        a = s.array(6, 35, 16, dtype=dtype, low=-1, high=1)
        half = s.fft.rfftn(a)
        return s.fft.fft(a, axis=1), s.fft.ifft2(a), half, s.fft.irfftn(half), s.fft.dct(a)

    agree(work, 256)


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_fft_callback():
    source = """
    #include <cufftXt.h>
    __device__ cufftComplex doubled(void *data, unsigned long long i, void *, void *) {
        cufftComplex x = ((cufftComplex *)data)[i];
        return {2 * x.x, 2 * x.y};
    }"""
    with cupy.fft.config.set_cufft_callbacks(source, cb_load_name="doubled", cb_ver="jit"):
        assert cupy.fft.fft(cupy.ones(4, "complex64")).tolist() == [8, 0, 0, 0]


def sparse(s, rows, columns, dtype="float64"):
    dense = s.array(rows, columns, dtype=dtype)
    return s.sparse.csr_matrix(dense * (s.array(rows, columns) > 3.3))


@pytest.mark.parametrize("dtype", TYPES)
def test_sparse(dtype):
    def work(s):
        a, b = sparse(s, 30, 40, dtype), sparse(s, 40, 30, dtype)
        x = s.array(40, 3, dtype=dtype)
        matrices = a @ b, a + b.T, a.tocsc(), a.tocoo().T, a[3:20:2], a.multiply(b.T)
        return [m.toarray() for m in matrices] + [a @ x, a @ x[:, 0], a.diagonal()]

    agree(work, 64)


def test_sparse_solvers():
    def work(s):
        la, a, b = s.sparse_linalg, sparse(s, 40, 40), s.array(40)
        a = (a @ a.T + 30 * s.sparse.identity(40)).tocsr()
        return (
            la.spsolve(a, b),
            la.cg(a, b, rtol=1e-13)[0],
            la.gmres(a, b, rtol=1e-13)[0],
            la.spsolve_triangular(s.sparse.tril(a, format="csr"), b),
            s.np.sort(la.eigsh(a, 3, return_eigenvectors=False)),
        )

    agree(work, 10_000)


def test_ndimage():
    def work(s):
        nd, image = s.ndimage, s.array(24, 31)
        return (
            nd.gaussian_filter(image, 1.5),
            nd.median_filter(image, 3),
            nd.convolve(image, s.array(3, 3), mode="wrap"),
            nd.zoom(image, 1.5, order=1),
            nd.binary_erosion(image > 1),
            nd.label(image > 2.5)[0],
        )

    agree(work, 64)


def test_signal():
    def work(s):
        x, taps = s.array(400, low=-1, high=1), s.array(9)
        return (
            s.signal.fftconvolve(x, taps),
            s.signal.convolve2d(x.reshape(20, 20), taps.reshape(3, 3), "same"),
            s.signal.lfilter(taps, s.np.array([1, -0.5]), x),
            s.signal.resample(x, 150),
            s.signal.welch(x, nperseg=64)[1],
        )

    agree(work, 1024)


@pytest.mark.parametrize("name", ["erf", "gammaln", "j1", "i0e", "digamma", "exp1", "lambertw"])
def test_special(name):
    agree(lambda s: getattr(s.special, name)(s.array(300, high=9)), 256)


DISTRIBUTIONS = [
    ("random", (), scipy.stats.uniform()),
    ("standard_normal", (), scipy.stats.norm()),
    ("exponential", (2,), scipy.stats.expon(scale=2)),
    ("gamma", (3,), scipy.stats.gamma(3)),
    ("beta", (2, 5), scipy.stats.beta(2, 5)),
]
GENERATORS = {"legacy": cupy.random.RandomState, "default": cupy.random.default_rng}


@pytest.mark.parametrize("generator", GENERATORS)
@pytest.mark.parametrize("name, arguments, law", DISTRIBUTIONS)
def test_distributions(generator, name, arguments, law):
    name = "random_sample" if (generator, name) == ("legacy", "random") else name
    samples = getattr(GENERATORS[generator](1), name)(*arguments, size=20_000)
    assert scipy.stats.kstest(samples.get(), law.cdf).pvalue > 1e-3


@pytest.mark.parametrize("generator", GENERATORS)
def test_counts(generator):
    samples = GENERATORS[generator](1).poisson(30.0, 20_000).get()
    assert samples.mean() == pytest.approx(30, abs=0.2)
    assert samples.var() == pytest.approx(30, abs=1.5)


@pytest.mark.parametrize("bits", ["XORWOW", "MRG32k3a", "Philox4x3210"])
def test_seeds(bits):
    def draw(seed):
        engine = getattr(cupy.random, bits)(seed, size=1024)
        return cupy.random.Generator(engine).integers(0, 10, 10_000).get()

    first = draw(1)
    assert (first == draw(1)).all() and (first != draw(2)).mean() > 0.8
    assert scipy.stats.chisquare([(first == digit).sum() for digit in range(10)]).pvalue > 1e-3


def test_permutation():
    order = cupy.random.RandomState(1).permutation(500).tolist()
    assert order != sorted(order) == list(range(500))
