#!/bin/sh
# Installs PyTorch for the given Python. On Linux, pip's default build brings gigabytes of CUDA
# libraries, so a machine with no NVIDIA GPU gets the CPU build.
set -eu
python=${1:-python3}
version=2.13.0

"$python" -c 'import torch' 2>/dev/null && exit 0
if [ "$(uname -s)" != Linux ] || nvidia-smi >/dev/null 2>&1; then
    exec "$python" -m pip install --quiet "torch==$version"
fi
# pip may already be set up with a source for the CPU build. Otherwise PyTorch publishes one.
"$python" -m pip install --quiet "torch==$version+cpu" 2>/dev/null ||
    "$python" -m pip install --quiet "torch==$version+cpu" --index-url https://download.pytorch.org/whl/cpu
