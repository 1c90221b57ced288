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


def with_statistics(output, *statistics):
    """CUDA keeps the statistics of 16-bit data in float32."""
    return output, [statistic.to(output.dtype) for statistic in statistics]


def with_dimension(reduced, data, dimension):
    return reduced.unsqueeze(dimension) if reduced.dim() < data.dim() else reduced


def selected(data, indices, dimension):
    """Among equal elements any may be chosen, so this gives the elements that the indices name."""
    if data.dim() == 0:
        return indices
    return data.gather(dimension, with_dimension(indices, data, dimension))


def most_frequent(data, values, indices, dimension):
    """Several values may be equally frequent."""
    if data.dim() == 0:
        return values, indices
    values = with_dimension(values, data, dimension)
    return (data == values).sum(dimension), selected(data, indices, dimension) == values


def invariant_of(name, results, first, others, keywords):
    """The results and the first argument are on the CPU."""

    def dimension(place):
        given = others[place] if place < len(others) else keywords.get("dim")
        return -1 if given is None else given

    match name:
        case "svd":
            return singular_values(*results)
        case "linalg.svd":
            return singular_values(results[0], results[1], results[2].mH)
        case "linalg.eigh":
            return hermitian_eigenvalues(*results)
        case "linalg.eig":
            return eigenvalues(first, *results)
        case "linalg.eigvals":
            return in_order(results)
        case "native_batch_norm" | "_native_batch_norm_legit":
            # Outside training there are no statistics, and each device fills their places its own way.
            is_training = next(value for value in others if isinstance(value, bool))
            return with_statistics(*results) if is_training else results[0]
        case "native_layer_norm" | "_batch_norm_with_update":  # a fourth is cuDNN's scratch memory
            return with_statistics(*results[:3])
        case "topk" | "kthvalue":
            return results[0], selected(first, results[1], dimension(1))
        case "mode":
            return most_frequent(first, *results, dimension(0))
        case "median" | "nanmedian" if isinstance(results, tuple):
            return results[0], selected(first, results[1], dimension(0))
        case "sort" | "argsort" if not keywords.get("stable"):
            values, indices = results if name == "sort" else (None, results)
            each_once = indices.sort(dimension(0)).values
            return values, selected(first, indices, dimension(0)), each_once
    return results
