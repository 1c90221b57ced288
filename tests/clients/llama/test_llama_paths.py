"""llama.cpp's other ways of computing, which one model of device is enough to try."""

import re
import subprocess

from completion import LONG, SHORT, check_text, command


def test_four_bit_matrix_products():
    check_text("Q4_0", LONG)


def test_cublas_for_products_and_attention():
    check_text("F16", LONG, "--flash-attn", "off")


def test_matrices_split_by_rows():
    assert "CUDA1_Split" in check_text("Q8_0", SHORT, "--split-mode", "row")


def findings(kernel, *options):
    outside = ["env", "-u", "GGML_CUDA_DISABLE_FUSION"]  # the enclosing `heddle run` set it
    check = [*outside, "heddle", "check", "--devices", "1", "--kernel", kernel, "--"]
    program = [*command("F16", "The"), "-n", "1", *options]
    result = subprocess.run(
        check + program, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    assert result.returncode == 1
    return result.stderr


def test_check_finds_the_race_in_fused_products():
    """Why F16 needs GGML_CUDA_DISABLE_FUSION; see docs/compatibility.md."""
    found = findings("mul_mat_vec_f.*true")
    assert re.search(r"race: .* by another block\n +in void mul_mat_vec_f<", found)


def test_check_finds_the_race_in_softmax():
    """This one is won, as on a GPU, but is still reported."""
    found = findings("soft_max", "--flash-attn", "off", "--n-gpu-layers", "3")
    assert re.search(r"race: .* by another warp.*\n +in void soft_max_f32<", found)
