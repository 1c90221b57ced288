"""Where an operator may give any of several results, what all of those have in common."""

import torch

# Only the shapes and types of their results mean anything.
UNINITIALISED = {
    "empty",
    "empty_like",
    "empty_permuted",
    "empty_strided",
    "new_empty",
    "new_empty_strided",
}


def distance_from_orthonormal(columns):
    return columns.mH @ columns - torch.eye(columns.shape[-1])


def singular_values(left, values, right):
    count = values.shape[-1]
    product = left[..., :count] * values.unsqueeze(-2) @ right[..., :count].mH
    return values, product, distance_from_orthonormal(left), distance_from_orthonormal(right)


def hermitian_eigenvalues(values, vectors):
    return values, vectors * values.unsqueeze(-2) @ vectors.mH, distance_from_orthonormal(vectors)


def in_order(values):
    """Along a slanted line, which sets a pair of conjugates well apart."""
    return values.gather(-1, (values.real + 0.37 * values.imag).argsort())


def eigenvalues(matrix, values, vectors):
    residue = matrix.to(vectors) @ vectors - vectors * values.unsqueeze(-2)
    return in_order(values), residue, torch.linalg.vector_norm(vectors, dim=-2)


def normalized(results, arguments):
    """Outside training there are no statistics of the batch, and devices fill their places freely."""
    is_training = next(value for value in arguments if isinstance(value, bool))
    return results if is_training else results[0]


def invariant_of(name, results, arguments):
    """The results, and the first of the positional arguments, are on the CPU."""
    match name:
        case "svd":
            return singular_values(*results)
        case "linalg.svd":
            return singular_values(results[0], results[1], results[2].mH)
        case "linalg.eigh":
            return hermitian_eigenvalues(*results)
        case "linalg.eig":
            return eigenvalues(arguments[0], *results)
        case "linalg.eigvals":
            return in_order(results)
        case "native_batch_norm" | "_native_batch_norm_legit":
            return normalized(results, arguments)
        case "_batch_norm_with_update":  # the last is cuDNN's scratch memory
            return results[:3]
    return results
