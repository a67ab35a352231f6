#!/bb/busybox sh
# shellcheck shell=dash
# The first process of in-roce-guest's guest.
/bb/busybox --install -s /bb
export PATH=/bb HOME=/root LANG=C.UTF-8
trap 'poweroff -f' EXIT
set -e
mount -t proc proc /proc
mount -t sysfs sys /sys
mount -t devtmpfs dev /dev
mkdir /dev/shm
mount -t tmpfs shm /dev/shm
ln -s /proc/self/fd /dev/fd
while read -r module; do insmod "/mod/$module.ko"; done </mod/order
# shellcheck source=/dev/null
. /mounts
hostname guest
ip link set lo up
ip link add eth0 type dummy
ip addr add 203.0.113.1/24 dev eth0
ip link set eth0 up
/usr/bin/rdma link add rxe0 type rxe netdev eth0
ulimit -l unlimited
ulimit -n 65536
port=/dev/$(basename /sys/class/virtio-ports/vport*p1)
set +e
PATH=/usr/local/bin:/usr/bin:/usr/sbin:/tools /usr/bin/bash /command </dev/null >"$port" 2>&1
status=$?
sync
echo "GUEST_STATUS=$status"
