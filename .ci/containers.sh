# Finds a container engine for image.sh.
source .ci/lib.sh

# A machine without Docker may keep a wrapper here that runs a command with a stand-in `docker` and `act`.
lab=../shared/container-lab

if docker info >/dev/null 2>&1; then
  bash .ci/image.sh
elif [ -f "$lab" ]; then
  bash "$lab" bash .ci/image.sh
elif [ "${CI:-}" = true ]; then
  fail "the image and the action cannot be checked without a Docker engine"
else
  echo "!!! SKIPPED: no Docker engine, so the image and the action were NOT checked" >&2
fi
