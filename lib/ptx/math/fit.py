#!/usr/bin/env python3
"""Prints coefficients.h: minimax polynomials, by Remez's exchange on a grid. Needs mpmath.

The build does not run this. After a change, run it and clang-format, then tests/math.
"""
import struct
from typing import Callable, NamedTuple

from mpmath import asin, atan, atanh, cos, erf, erfc, erfinv, exp, log, lu_solve, matrix
from mpmath import mp, mpf, pi, sin, sinh, sqrt, tan, tanh

mp.dps = 70
Function = Callable[[mpf], mpf]


class Fit(NamedTuple):
    name: str
    meaning: str
    target: Function
    weight: Function  # turns the polynomial's error into the error that matters
    low: float
    high: float
    terms: tuple[int, int]  # in single and double precision; 0 where there is none


def remez(fit: Fit, terms: int) -> tuple[list[mpf], mpf]:
    size = 600
    middle, radius = (mpf(fit.high) + fit.low) / 2, (mpf(fit.high) - fit.low) / 2
    grid = [middle - radius * cos(pi * (i + 0.5) / size) for i in range(size)]
    wanted = [fit.target(x) for x in grid]
    weights = [abs(fit.weight(x)) for x in grid]
    nodes = [int((i + 0.6) * size / (terms + 1)) for i in range(terms + 1)]
    for _ in range(40):
        rows = [[grid[i] ** k for k in range(terms)] + [(-1) ** j / weights[i]]
                for j, i in enumerate(nodes)]
        result = list(lu_solve(matrix(rows), matrix([wanted[i] for i in nodes])))[:terms]
        errors = [(mp.polyval(result[::-1], x) - y) * w for x, y, w in zip(grid, wanted, weights)]
        peaks = [0]
        for i, error in enumerate(errors):
            if error * errors[peaks[-1]] < 0:
                peaks.append(i)
            elif abs(error) > abs(errors[peaks[-1]]):
                peaks[-1] = i
        while len(peaks) > terms + 1:
            peaks.pop(0 if abs(errors[peaks[0]]) < abs(errors[peaks[-1]]) else -1)
        if peaks == nodes:
            break
        nodes = peaks
    return result, max(abs(error) for error in errors)


def to_single(x: mpf) -> float:
    return float(struct.unpack("f", struct.pack("f", float(x)))[0])


def to_double(x: mpf) -> float:
    return float(x)


def odd(name: str, function: Function, limit: float, terms: tuple[int, int]) -> Fit:
    return Fit(name, f"{name}(x) = x + x^3 P(x^2), |x| <= {limit}",
               lambda z: (function(sqrt(z)) / sqrt(z) - 1) / z,
               lambda z: z * sqrt(z) / function(sqrt(z)), 0, limit**2, terms)


def scaled_erfc(q: mpf) -> mpf:
    x = 2 * (1 + q) / (1 - q)
    return (1 + 2 * x) * exp(x * x) * erfc(x)


def sinpi_fit(name: str, head: float, terms: tuple[int, int]) -> Fit:
    return Fit(name, "sin(pi x) = x (pi, rounded) + x P(x^2), |x| <= 1/4",
               lambda z: sin(pi * sqrt(z)) / sqrt(z) - head, lambda z: 1 / pi, 0, 1 / 16, terms)


def inverse_erf_ratio(x: mpf) -> mpf:
    y = sqrt(1 - exp(-3 - x))
    return erfinv(y) / y


LOG = "sqrt(1/2) <= 1 + x <= sqrt(2)"
FITS = [
    Fit("exp", "e^x = 1 + x + x^2 P(x), |x| <= ln(2)/2", lambda x: (exp(x) - 1 - x) / x**2,
        lambda x: x * x / exp(x), -0.3467, 0.3467, (5, 10)),
    Fit("expm1", "The same, with the error relative to e^x - 1",
        lambda x: (exp(x) - 1 - x) / x**2, lambda x: x * x / (exp(x) - 1), -0.3467, 0.3467, (6, 11)),
    Fit("exp2", "2^x = 1 + x P(x), |x| <= 1/2", lambda x: (2**x - 1) / x, lambda x: x / 2**x,
        -0.5, 0.5, (6, 11)),
    Fit("exp2_unit", "2^x = 1 + x P(x), 0 <= x <= 1", lambda x: (2**x - 1) / x, lambda x: x / 2**x,
        0, 1, (6, 0)),
    Fit("log", f"ln(1 + x) = x + x^2 P(x), {LOG}", lambda x: (log(1 + x) - x) / x**2,
        lambda x: x * x / log(1 + x), -0.293, 0.4143, (9, 0)),
    Fit("log2", f"log2(1 + x) = x (log2(e), rounded) + x P(x), {LOG}",
        lambda x: log(1 + x, 2) / x - to_single(1 / log(2)), lambda x: x / log(1 + x, 2),
        -0.293, 0.4143, (10, 0)),
    Fit("log2_coarse", f"log2(1 + x) = x P(x), {LOG}; absolute error",
        lambda x: log(1 + x, 2) / x, lambda x: x, -0.293, 0.4143, (8, 0)),
    Fit("log_ratio", "ln((1 + x) / (1 - x)) = 2x + x^3 P(x^2), |x| <= 0.1716",
        lambda z: (2 * atanh(sqrt(z)) / sqrt(z) - 2) / z, lambda z: z / 2, 0, 0.02945, (0, 7)),
    Fit("log_ratio_tail", "The same = 2x + 2x^3/3 + x^5 P(x^2)",
        lambda z: (2 * atanh(sqrt(z)) / sqrt(z) - 2 - 2 * z / 3) / z**2, lambda z: z * z / 2,
        0, 0.02945, (3, 7)),
    odd("sin", sin, 0.83, (3, 0)),
    odd("sin", sin, 0.786, (0, 6)),
    Fit("cos", "cos(x) = 1 + x^2 P(x^2), |x| <= 0.83", lambda z: (cos(sqrt(z)) - 1) / z,
        lambda z: z / cos(sqrt(z)), 0, 0.83**2, (4, 7)),
    odd("tan", tan, 0.83, (7, 0)),
    sinpi_fit("sinpi", to_single(pi), (4, 0)),
    sinpi_fit("sinpi", float(pi), (0, 7)),
    Fit("cospi", "cos(pi x) = 1 + x^2 P(x^2), |x| <= 1/4", lambda z: (cos(pi * sqrt(z)) - 1) / z,
        lambda z: z / cos(pi * sqrt(z)), 0, 1 / 16, (4, 7)),
    Fit("sinpi_coarse", "sin(pi x) = x P(x^2), |x| <= 1/2", lambda z: sin(pi * sqrt(z)) / sqrt(z),
        lambda z: sqrt(z) / sin(pi * sqrt(z)), 0, 0.25, (5, 0)),
    Fit("cospi_coarse", "cos(pi x) = 1 + x^2 P(x^2), |x| <= 1/2; absolute error",
        lambda z: (cos(pi * sqrt(z)) - 1) / z, lambda z: z, 0, 0.25, (4, 0)),
    odd("atan", atan, 1, (8, 20)),
    odd("asin", asin, 0.5, (5, 12)),
    odd("sinh", sinh, 1.5, (4, 8)),
    odd("tanh", tanh, 0.625, (5, 11)),
    Fit("erf", "erf(x) = x + x P(x^2), |x| <= 1", lambda z: erf(sqrt(z)) / sqrt(z) - 1,
        lambda z: sqrt(z) / erf(sqrt(z)), 0, 1, (7, 12)),
    Fit("erf_tail", "erf(1 + x) = 1 - 2^P(x), 0 <= x <= 3", lambda x: log(erfc(1 + x), 2),
        lambda x: erfc(1 + x) + 1e-6, 0, 3, (7, 0)),
    Fit("erfcx", "(1 + 2x) e^(x^2) erfc(x) = 1 + P((x - 2) / (x + 2)), 0 <= x <= 10.5",
        lambda q: scaled_erfc(q) - 1, lambda q: 1 / scaled_erfc(q), -1, 0.68, (10, 0)),
    Fit("erfcx", "The same, for x <= 27.5", lambda q: scaled_erfc(q) - 1,
        lambda q: 1 / scaled_erfc(q), -1, 0.865, (0, 27)),
    Fit("erfinv", "erfinv(y) = y P(w - 3), w = -ln(1 - y^2) <= 6", inverse_erf_ratio,
        lambda x: 1 / inverse_erf_ratio(x), -3, 3, (0, 24)),
    Fit("erfinv_coarse", "The same, for a result that is rounded to a float", inverse_erf_ratio,
        lambda x: 1 / inverse_erf_ratio(x), -3, 3, (0, 11)),
]


def main() -> None:
    print("/* Minimax polynomials, lowest coefficient first. Written by fit.py. The errors are those")
    print(" * before rounding, and are relative to the function unless the comment says otherwise. */")
    print("#ifndef HD_PTX_MATH_COEFFICIENTS_H\n#define HD_PTX_MATH_COEFFICIENTS_H\n")
    for fit in FITS:
        print(f"/* {fit.meaning} */")
        for terms, suffix, rounded in zip(fit.terms, ("f32", "f64"), (to_single, to_double)):
            if terms:
                result, error = remez(fit, terms)
                text = ", ".join(rounded(c).hex().replace("0000000p", "p") for c in result)
                print(f"static const double {fit.name}_{suffix}[] = {{{text}}};",
                      f"/* 2^{float(log(error, 2)):.1f} */")
        print()
    print("#endif")


if __name__ == "__main__":
    main()
