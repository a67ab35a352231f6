# shellcheck shell=bash
# Sourced in the guest. Adds rxe1 (198.51.100.1) and rxe2 (198.51.100.2) on the ends of a veth pair. Packets within one
# device are never on a wire; these cross the pair, where they can be captured.
ip link add veth1 type veth peer name veth2
# Both addresses are local, so the local table must yield to the routes below.
ip rule add pref 100 lookup local
ip rule del pref 0
for near in 1 2; do
  far=$((3 - near))
  echo 1 >/proc/sys/net/ipv4/conf/veth$near/accept_local
  ip addr add 198.51.100.$near/24 dev veth$near
  ip link set veth$near up
  ip route add 198.51.100.$far dev veth$near src 198.51.100.$near table 10$near
  ip rule add pref 1$near iif lo to 198.51.100.$far lookup 10$near
  ip neigh add 198.51.100.$far lladdr "$(</sys/class/net/veth$far/address)" dev veth$near
done
for near in 1 2; do rdma link add rxe$near type rxe netdev veth$near; done
