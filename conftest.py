import gc
import os

os.environ["MPLBACKEND"] = "agg"  # for doctests too, so that no window opens
os.environ["OMP_NUM_THREADS"] = "1"  # the tests already fill every core
gc.set_threshold(100_000)  # as `slr` does
