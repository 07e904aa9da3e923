"""A number format in which a local model runs fast on this machine."""

from collections.abc import Mapping
from typing import Any


def with_fast_dtype(args: Mapping[str, Any]) -> dict[str, Any]:
    """An `hf/` model's arguments, with a dtype for the CPU unless the user chose one.

    Most checkpoints load as 16-bit floats, which a CPU without hardware for them multiplies four
    to twelve times more slowly than 32-bit ones.
    """
    if args.keys() & {"dtype", "torch_dtype"}:
        return dict(args)
    try:
        import torch
    except ImportError:  # Inspect then says what to install
        return dict(args)
    has_accelerator = torch.cuda.is_available() or torch.backends.mps.is_available()
    if not str(args.get("device") or ("gpu" if has_accelerator else "cpu")).startswith("cpu"):
        return dict(args)
    return {**args, "dtype": "bfloat16" if _multiplies_bfloat16(torch) else "float32"}


def _multiplies_bfloat16(torch: Any) -> bool:
    """It takes both: torch's kernels may only emulate the instructions, or be barred from them."""
    checks = ("_is_avx512_bf16_supported", "_is_amx_tile_supported")
    has_instructions = any(getattr(torch.cpu, check, bool)() for check in checks)
    # ATEN_CPU_CAPABILITY and ONEDNN_MAX_CPU_ISA can each hold torch to older instructions.
    has_kernels = getattr(torch.ops.mkldnn, "_is_mkldnn_bf16_supported", bool)()
    is_held_back = torch.backends.cpu.get_cpu_capability() != "AVX512"
    return has_instructions and bool(has_kernels) and not is_held_back
