"""Runs PyTorch's list of operators on the device and on the CPU, and prints a line of JSON for each.

operator_verdicts.py runs it for the tests. To look into one operator:

    heddle run python operator_sweep.py --only 'linalg\\.svd' --passes float32 gradients
"""

import argparse
import itertools
import json
import re
import resource
import sys
import warnings
from unittest import mock

import torch
from torch.testing._internal.common_device_type import onlyCPU, precisionOverride, toleranceOverride
from torch.testing._internal.common_methods_invocations import op_db
from torch.utils._pytree import tree_leaves, tree_map

from operator_results import UNINITIALISED, invariant_of

# Relative and absolute. float32's is that of PyTorch's own test of CUDA against the CPU, and
# float64's is assert_close's. The 16-bit types get about ten of their last places. An operator's
# entry may widen these.
TOLERANCES = {
    torch.float64: 1e-7,
    torch.complex128: 1e-7,
    torch.float32: 1e-3,
    torch.complex64: 1e-3,
    torch.float16: 1e-2,
    torch.complex32: 1e-2,
    torch.bfloat16: 8e-2,
}

WIDER = {torch.float16: torch.float32, torch.bfloat16: torch.float32}

# Making a sample can take longer than using it, and some operators have thousands.
MOST_CANDIDATES = 120


class NotComparable(Exception):
    """Raised once a sample has run on the device."""


def tensors_of(tree):
    return [leaf for leaf in tree_leaves(tree) if isinstance(leaf, torch.Tensor)]


def choose_samples(op, dtype, count, requires_grad):
    """Evenly spread over the operator's samples, since the first are often empty or scalar."""
    torch.manual_seed(0)
    made = op.sample_inputs("cuda:0", dtype, requires_grad=requires_grad)
    samples = list(itertools.islice(made, MOST_CANDIDATES))
    filled = [s for s in samples if all(t.numel() for t in tensors_of(s.input))] or samples
    places = {(len(filled) - 1) * i // max(count - 1, 1) for i in range(count)}
    return [filled[place] for place in sorted(places) if filled]


def plain(value):
    return value.detach().cpu() if isinstance(value, torch.Tensor) else value


def argument_for_cpu(value):
    """A copy with the same strides and the same elements around it, which as_strided can reach."""
    if isinstance(value, (str, torch.device)) and str(value).startswith("cuda"):
        return "cpu"
    if not isinstance(value, torch.Tensor):
        return value
    if value.layout != torch.strided or value.is_conj() or value.is_neg() or not value.is_cuda:
        copy = value.detach().to("cpu", copy=True)
    else:
        copy = torch.empty(0, dtype=value.dtype).set_(
            value.untyped_storage().cpu(), value.storage_offset(), value.shape, value.stride()
        )
    return copy.requires_grad_(value.requires_grad)


def call(function, arguments):
    first, others, keywords = arguments
    return function(first, *others, **keywords)


def call_watching_generator(function, arguments):
    """Also tells whether it drew random numbers, which many entries hide by restoring the state."""
    with mock.patch("torch.manual_seed"), mock.patch("torch.set_rng_state"):
        before = torch.get_rng_state()
        return call(function, arguments), not torch.equal(before, torch.get_rng_state())


def gradients(results, arguments):
    """Of a sum of the results, with weights that are the same on both devices."""
    inputs = [t for t in tensors_of(arguments) if t.requires_grad]
    outputs = [t for t in tensors_of(results) if t.requires_grad]
    outputs = [t if t.layout == torch.strided else t.to_dense() for t in outputs]
    if not inputs or not outputs:
        return []
    generator = torch.Generator().manual_seed(1)
    weights = [torch.randn(t.shape, generator=generator).to(t) for t in outputs]
    return torch.autograd.grad(outputs, inputs, weights, allow_unused=True)


def tolerance_of(op, dtype):
    """The widest (rtol, atol) that the entry gives for comparing its results with another's."""
    rtol = atol = TOLERANCES.get(dtype, 0)
    for entry in op.decorators:
        if getattr(entry, "device_type", None) not in (None, "cuda", "cpu"):
            continue
        if getattr(entry, "test_name", None) not in (None, "test_compare_cpu", "test_numpy_ref"):
            continue
        for decorator in getattr(entry, "decorators", [entry]):
            if isinstance(decorator, toleranceOverride) and dtype in decorator.d:
                rtol, atol = max(rtol, decorator.d[dtype].rtol), max(atol, decorator.d[dtype].atol)
            elif isinstance(decorator, precisionOverride):
                atol = max(atol, decorator.d.get(dtype, 0))
    return rtol, atol


def compare(op, found, expected, argument_types, only_shapes):
    found, expected = tree_leaves(found), tree_leaves(expected)
    assert len(found) == len(expected), f"{len(found)} results, not {len(expected)}"
    for one, other in zip(found, expected):
        if isinstance(one, (float, complex)):
            one, other = (torch.tensor(x, dtype=torch.complex128) for x in (one, other))
        if not isinstance(one, torch.Tensor):
            assert only_shapes or one == other, f"{one!r}, not {other!r}"
            continue
        one, other = one.to_dense(), other.to_dense()
        assert (one.shape, one.dtype) == (other.shape, other.dtype), (
            f"{one.dtype} {list(one.shape)}, not {other.dtype} {list(other.shape)}"
        )
        if only_shapes:
            continue
        rtol = atol = 0
        if one.is_floating_point() or one.is_complex():
            # A result is only as exact as the narrowest type that went into it.
            limits = [tolerance_of(op, dtype) for dtype in (one.dtype, *argument_types)]
            rtol, atol = map(max, zip(*limits))
        torch.testing.assert_close(one, other, rtol=rtol, atol=atol, equal_nan=True)


def outcome(op, sample, results, arguments, differentiates):
    if differentiates:  # the sample's own function removes what is not unique
        return tree_map(plain, gradients(sample.output_process_fn_grad(results), arguments))
    return invariant_of(op.full_name, tree_map(plain, results), plain(arguments[0]), *arguments[1:])


def widened(value):
    if not isinstance(value, torch.Tensor) or value.dtype not in WIDER:
        return value
    return value.detach().to(WIDER[value.dtype]).requires_grad_(value.requires_grad)


def check_sample(op, sample, differentiates):
    def check_against(copies, narrow=lambda expected: expected):
        # These run only on CUDA, but their entries say the same in ordinary operators.
        reference = op.ref if op.name.startswith("jiterator") else op
        try:
            results, is_random = call_watching_generator(reference, copies)
            expected = outcome(op, sample, results, copies, differentiates)
        except (RuntimeError, TypeError) as error:
            raise NotComparable("the CPU refuses it") from error
        is_uninitialised = op.name in UNINITIALISED
        compare(op, found, narrow(expected), types, only_shapes=is_random or is_uninitialised)
        if is_random or is_uninitialised:
            raise NotComparable("random" if is_random else "uninitialised")
        if not tree_leaves(found):
            raise NotComparable("no result")

    def in_found_types(expected):
        pairs = zip(tree_leaves(expected), tree_leaves(found), strict=True)
        return [one.to(other.dtype) if torch.is_tensor(one) else one for one, other in pairs]

    arguments = sample.input, sample.args, sample.kwargs
    types = {t.dtype for t in tensors_of(arguments)}
    copies = tree_map(argument_for_cpu, arguments)
    wide_copies = tree_map(widened, tree_map(argument_for_cpu, arguments))
    found = outcome(op, sample, call(op, arguments), arguments, differentiates)
    try:
        check_against(copies)
    except (AssertionError, NotComparable) as first_try:
        # In 16 bits the CPU lacks some operators, and rounds more often than CUDA in others.
        if not types & WIDER.keys():
            raise
        try:
            check_against(wide_copies, in_found_types)
        except NotComparable:
            raise first_try from None


def exists_on_cuda(op, dtype, differentiates):
    if differentiates and dtype not in op.supported_backward_dtypes("cuda"):
        return False
    return op.supports_dtype(dtype, "cuda") and onlyCPU not in op.decorators


def check(op, dtype, options, differentiates):
    """Gives a verdict and a reason. The first sample that fails decides."""
    if not exists_on_cuda(op, dtype, differentiates):
        return "absent", ""
    compared, reason = 0, "no sample"
    try:
        for sample in choose_samples(op, dtype, options.samples, differentiates):
            try:
                sample = sample.noncontiguous() if options.noncontiguous else sample
                check_sample(op, sample, differentiates)
                compared += 1
            except NotComparable as why:
                reason = str(why)
        torch.cuda.synchronize()
    except Exception as error:
        return "fails", " ".join(f"{type(error).__name__}: {error}".split())[:400]
    return ("agrees", "") if compared else ("excluded", reason)


def report(**fields):
    print("sweep:", json.dumps(fields), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--passes", nargs="+", default=["float32", "float64", "gradients"],
                        help="names of types, or gradients")
    parser.add_argument("--gradient-type", default="float32")
    parser.add_argument("--only", default=".*", help="a pattern for operators' whole names")
    parser.add_argument("--samples", type=int, default=4)
    parser.add_argument("--noncontiguous", action="store_true")
    parser.add_argument("--skip", type=int, default=0, help="how many checks to pass over")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    # PyTorch's own comparisons do the same: TF32 keeps only ten bits of each factor.
    with torch.backends.__allow_nonbracketed_mutation():
        torch.backends.cudnn.allow_tf32 = False
    chosen = [op for op in op_db if re.fullmatch(options.only, op.full_name)]
    for op, name in list(itertools.product(chosen, options.passes))[options.skip :]:
        report(operator=op.full_name, name=name)
        dtype = getattr(torch, options.gradient_type if name == "gradients" else name)
        verdict, reason = check(op, dtype, options, name == "gradients")
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss << 10
        report(operator=op.full_name, name=name, verdict=verdict, reason=reason, peak=peak)
        if verdict == "fails":
            try:
                torch.cuda.synchronize()
            except RuntimeError:
                sys.exit("a fault has ended the context")


if __name__ == "__main__":
    main()
