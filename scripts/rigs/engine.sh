#!/usr/bin/env bash
# Usage: engine.sh UNPACKED-PACKAGES STATE-FOLDER. For with-engine alone, which gives it namespaces of its own.
set -euo pipefail
packages=$1 state=$2
(($$ == 1)) || { echo "$0 must be the first process of its namespaces" >&2; exit 2; }

mkdir "$state/bin"
lib=$packages/usr/lib/$HOSTTYPE-linux-gnu
for name in iptables ip6tables; do
  printf '#!/bin/bash\nLD_LIBRARY_PATH=%q XTABLES_LIBDIR=%q exec %q %s "$@"\n' \
    "$lib" "$lib/xtables" "$packages/usr/sbin/xtables-nft-multi" $name >"$state/bin/$name"
  chmod +x "$state/bin/$name"
done
PATH=$state/bin:$packages/usr/sbin:$packages/usr/bin:/usr/sbin:/usr/bin

ip link set lo up
echo 'nameserver 127.0.0.1' >"$state/resolv.conf"
mount --bind "$state/resolv.conf" /etc/resolv.conf
mount -t tmpfs tmpfs /run # /run/containerd and /run/docker are not configurable.

cat >"$state/containerd.toml" <<END
version = 2
root = "$state/containerd"
state = "/run/containerd"
disabled_plugins = ["io.containerd.grpc.v1.cri", "io.containerd.internal.v1.opt"]
END
# The cgroup parent is relative, so that containers stay under the caller's limits.
cat >"$state/daemon.json" <<END
{ "hosts": ["unix://$state/docker.sock"], "group": "root", "data-root": "$state/data",
  "pidfile": "$state/dockerd.pid", "containerd": "/run/containerd/containerd.sock",
  "deprecated-key-path": "$state/key.json", "storage-driver": "overlay2",
  "cgroup-parent": "${state##*/}", "exec-opts": ["native.cgroupdriver=cgroupfs"],
  "bip": "172.30.0.1/24", "default-address-pools": [{"base": "172.31.0.0/16", "size": 24}],
  "dns": ["127.0.0.1"], "ip-masq": false }
END

env -i PATH="$PATH" containerd --config "$state/containerd.toml" &
for _ in {1..400}; do
  [[ ! -S /run/containerd/containerd.sock ]] || break
  sleep 0.05
done
# Not exec: this shell reaps the orphans of the namespace.
env -i PATH="$PATH" dockerd --config-file "$state/daemon.json" &
wait $!
