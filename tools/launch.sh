#!/usr/bin/env bash
# Runs tools/TOOL.py on RANKS processes of this machine: one per GPU, or on the CPU without one.
# Across machines, set NNODES, NODE_RANK, MASTER_ADDR and PORT on each.
set -euo pipefail

if [[ $# -lt 3 || ! $3 =~ ^[0-9]+$ ]]; then
  echo "usage: tools/dist_${1:-train}.sh CONFIG RANKS [arguments]" >&2
  exit 2
fi
tool=$1 config=$2 ranks=$3
shift 3

tools=$(dirname "$0")
python=python3
# `make install` puts the project in .venv. An environment that the user has activated comes first.
if [[ -z ${VIRTUAL_ENV:-}${CONDA_PREFIX:-} && -x $tools/../.venv/bin/python ]]; then
  python=$tools/../.venv/bin/python
fi

exec "${PYTHON:-$python}" -m torch.distributed.run \
  --nnodes="${NNODES:-1}" --node-rank="${NODE_RANK:-0}" \
  --master-addr="${MASTER_ADDR:-127.0.0.1}" --master-port="${PORT:-29500}" \
  --nproc-per-node="$ranks" "$tools/$tool.py" "$config" --launcher pytorch "$@"
