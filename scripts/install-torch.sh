#!/bin/sh
# Installs PyTorch for the given Python. On Linux, pip's default build brings gigabytes of CUDA
# libraries, so a machine with no NVIDIA GPU gets the CPU build.
# Given a folder too, it only saves the CPU build's wheel there.
set -eu
python=${1:-python3}
version=2.13.0

if [ $# -gt 1 ]; then
    set -- download --no-deps --dest "$2"
else
    "$python" -c 'import torch' 2>/dev/null && exit 0
    set -- install
fi
if [ "$(uname -s)" != Linux ] || { [ "$1" = install ] && nvidia-smi >/dev/null 2>&1; }; then
    exec "$python" -m pip "$@" --quiet "torch==$version"
fi
# pip may already be set up with a source for the CPU build. Otherwise PyTorch publishes one.
"$python" -m pip "$@" --quiet "torch==$version+cpu" 2>/dev/null ||
    "$python" -m pip "$@" --quiet "torch==$version+cpu" --index-url https://download.pytorch.org/whl/cpu
