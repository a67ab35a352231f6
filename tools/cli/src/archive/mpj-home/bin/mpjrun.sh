#!/usr/bin/env bash
# Stands in for MPJ Express's launcher.
self=$(readlink -f "${BASH_SOURCE[0]}")
exec "${self%/mpj-home/bin/*}/bin/jbtl" run --mpjrun "$@"
