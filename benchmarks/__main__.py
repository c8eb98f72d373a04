"""Time the product beside its baselines: python -m benchmarks [SUITE ...]"""

import argparse
import os
from importlib import import_module

SUITES = [
    "networks",
    "rsspca",
    "few_shot",
    "trust",
    "family",
    "matching",
    "interfaces",
    "commands",
    "scale",
]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"any of {', '.join(SUITES)}")
# These slow the baselines' BLAS, and must go before NumPy loads.
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)
# The engine and NumPy ask for huge pages by themselves. PyTorch does so only when told to.
os.environ["THP_MEM_ALLOC_ENABLE"] = "1"
if __name__ == "__main__":
    for suite in parser.parse_args().suites or SUITES:
        import_module(f"benchmarks.{suite}").main()
