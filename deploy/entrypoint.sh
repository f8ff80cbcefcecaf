#!/bin/sh
# Clones the repository into the container's volume on the first start, then becomes Sluice.
set -eu
[ -e .git ] || git clone --quiet -- "${REPOSITORY_URL:?must name the repository to clone}" .
exec sluice "$@"
