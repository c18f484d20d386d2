"""The fused CPU kernels, which are written out and compiled for each shape of layer.

`_support/simd.py` explains how to read them, and `launch.py` runs them on all threads.
"""
