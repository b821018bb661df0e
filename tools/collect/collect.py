"""Times a GPU's kernels and writes benchmark files that Ridgepoint imports."""

import argparse
import csv
import json
import platform
import random
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

import torch

from cases import FULL, TINY, Case, cases

FORMAT_VERSION = 1
# Ridgepoint knows by this source that L2 was cold and that no activation was quantised.
SOURCE = "ridgepoint-collect"


def main() -> int:
    """Runs the command line, and returns its exit status."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="a new or empty folder for the files")
    parser.add_argument("--cpu", action="store_true", help="try a few tiny shapes on the CPU")
    parser.add_argument("--minutes", type=float, default=9, help="stop after so long (default 9)")
    args = parser.parse_args()
    if args.out.exists() and (not args.out.is_dir() or any(args.out.iterdir())):
        parser.error(f"{args.out} is not an empty folder, and nothing is overwritten")
    if not args.cpu and not torch.cuda.is_available():
        parser.error("PyTorch finds no GPU; use --cpu to try the collector without one")
    if not args.minutes > 0:
        parser.error("--minutes must be positive")

    device = torch.device("cpu" if args.cpu else "cuda")
    has_fp8 = not args.cpu and torch.cuda.get_device_capability(device) >= (8, 9)
    planned = list(cases(TINY if args.cpu else FULL, has_fp8))
    args.out.mkdir(parents=True, exist_ok=True)
    (args.out / "environment.json").write_text(json.dumps(environment(device), indent=2) + "\n")
    times_us = measure(device, planned, deadline=time.monotonic() + 60 * args.minutes)
    # The flag keeps a CPU's rows from correcting a GPU's tables.
    write(args.out, planned, times_us, flag="cpu" if args.cpu else "")
    print(f"Timed {len(times_us)} of {len(planned)} cases into {args.out}", file=sys.stderr)
    return 0 if times_us else 1


def measure(device: torch.device, planned: list[Case], deadline: float) -> dict[int, float]:
    """Times cases in a shuffled order, so that a run that ends early still covers every kernel."""
    torch.manual_seed(0)
    times_us: dict[int, float] = {}
    try:
        for i in random.Random(0).sample(range(len(planned)), len(planned)):
            if time.monotonic() > deadline:
                break
            case = planned[i]
            try:
                with torch.no_grad():
                    times_us[i] = case.kernel(device, **case.columns)
            except RuntimeError as error:  # out of memory, or a shape that the library lacks
                print(f"Skipped {case.kernel.__name__} {case.columns}: {error}", file=sys.stderr)
            if sys.stderr.isatty():
                print(f"{len(times_us)} of {len(planned)}", end="\r", file=sys.stderr)
    except KeyboardInterrupt:
        print("Interrupted; keeping what was timed.", file=sys.stderr)
    return times_us


def write(folder: Path, planned: list[Case], times_us: dict[int, float], flag: str) -> None:
    """Writes a CSV file for each kernel."""
    files: dict[str, list[dict[str, int | str]]] = defaultdict(list)
    for i, time_us in sorted(times_us.items()):
        name = planned[i].kernel.__name__
        # The tables describe bursts, so a flag keeps them from following sustained load.
        sustained = "sustained" if name == "sustained_gemm" else ""
        result = {"latency_us": f"{time_us:.2f}", "flag": flag or sustained, "source": SOURCE}
        files[name].append({**planned[i].columns, **result})
    for name, rows in files.items():
        with (folder / f"{name}.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, fieldnames=list(rows[0]), lineterminator="\n")
            writer.writeheader()
            writer.writerows(rows)


def environment(device: torch.device) -> dict[str, object]:
    """Describes the hardware and the libraries."""
    found: dict[str, object] = {
        "format_version": FORMAT_VERSION,
        "date": time.strftime("%Y-%m-%d"),
        "device": "cpu",
        "python": platform.python_version(),
        "torch": str(torch.__version__),
    }
    if device.type == "cuda":
        gpu = torch.cuda.get_device_properties(device)
        found |= {
            "device": gpu.name,
            "sms": gpu.multi_processor_count,
            "memory_bytes": gpu.total_memory,
            "l2_bytes": gpu.L2_cache_size,
            "driver": ask_driver("driver_version"),
            "power_limit": ask_driver("power.limit"),
            "max_sm_clock": ask_driver("clocks.max.sm"),
            "pcie_generation": ask_driver("pcie.link.gen.max"),
            "cuda": torch.version.cuda,
            "cudnn": torch.backends.cudnn.version(),
        }
    return found


def ask_driver(figure: str) -> str | None:
    """Asks nvidia-smi, where there is one."""
    command = ["nvidia-smi", f"--query-gpu={figure}", "--format=csv,noheader"]
    try:
        return subprocess.check_output(command, text=True, timeout=20).partition("\n")[0]
    except (OSError, subprocess.SubprocessError):
        return None


if __name__ == "__main__":
    sys.exit(main())
