#!/usr/bin/env bash
# NCCL between two hosts, which are network namespaces joined by a pair of virtual interfaces, and
# where it listens. The namespaces end with the test.
# shellcheck source=tests/harness/tap.sh
. "$(dirname "$0")/../../harness/tap.sh"
PATH=$PATH:/usr/sbin:/sbin

# UCX finds interfaces in /sys, so each namespace needs its own.
if [[ ${1:-} != inside ]]; then
    private=(unshare --map-root-user --net --mount --pid --fork --kill-child --mount-proc)
    "${private[@]}" sh -c 'mount -t sysfs none /sys && ip link add near type veth peer far && ss' &>/dev/null ||
        skip_all 'network namespaces cannot be made here'
    "${private[@]}" bash "$0" inside
    exit
fi

program=$build_dir/tests/libraries/nccl/one_rank
export HEDDLE_DEVICES=1 HEDDLE_LOG=off
unset NCCL_SOCKET_IFNAME

await() {
    # shellcheck disable=SC2016 # the inner shell expands it
    timeout "$tap_timeout" sh -c 'until test -e "$0"; do sleep 0.01; done' "$1"
}

mount -t sysfs none /sys
# shellcheck disable=SC2016 # the inner shell expands it
unshare --net --mount sh -c 'mount -t sysfs none /sys && touch "$0" && exec sleep infinity' "$scratch/far" &
far_host=$!
await "$scratch/far"
far=(nsenter --target "$far_host" --net --mount)
check 'the hosts are joined' sh -ec "
    ip link add near0 type veth peer far0 netns $far_host
    ip link add spare0 type veth peer spare1
    ip address add 10.1.0.1/24 dev near0
    ip address add 10.2.0.1/24 dev spare0
    for name in lo near0 spare0 spare1; do ip link set \$name up; done
    ${far[*]} ip address add 10.1.0.2/24 dev far0
    for name in lo far0; do ${far[*]} ip link set \$name up; done
    until ip link show near0 | grep -q 'state UP' && ${far[*]} ip link show far0 | grep -q 'state UP'; do
        sleep 0.05
    done" || tap_done

# start RANK [COMMAND...]: rank 0 begins a new job.
start() {
    (($1)) || job=$(mktemp -d -p "$scratch")
    NCCL_HOSTID=$1 "${@:2}" timeout "$tap_timeout" "$program" "$1" "$job" >"$job/out.$1" &
    ranks[$1]=$!
}

# finish RANK...: lets them go on, and sets $out to what they print.
finish() {
    local rank
    for rank; do touch "$job/go.$rank"; done
    out=
    for rank; do
        wait "${ranks[rank]}"
        out+="$? $(<"$job/out.$rank");"
    done
}

# listeners [COMMAND...]: the addresses, without their ports.
listeners() {
    "$@" ss -Htuln | awk '{ sub(/:[0-9]+$/, "", $5); print $5 }' | sort -u
}

start 0
await "$job/id"
check_equal 'an id listens only on loopback' "$(listeners)" 127.0.0.1
start 1 "${far[@]}"
finish 1
check_match 'so another host is told what to set' "$out" '^1 failed: .*NCCL_SOCKET_IFNAME'
start 1 env UCX_NET_DEVICES=all UCX_TLS=all
await "$job/summed.1"
check_silent 'once all have joined, nothing listens, whatever the settings of UCX say' listeners
finish 0 1
check_equal 'two processes sum, and print nothing else' "$out" '0 summed;0 summed;'

start 0
start 1 unshare --pid --fork --mount-proc
await "$job/summed.1"
check_equal 'processes in two containers listen on loopback' "$(listeners)" 127.0.0.1
finish 0 1
check_equal 'and sum' "$out" '0 summed;0 summed;'

start_on_both_hosts() {
    start 0 env NCCL_SHM_DISABLE=1 NCCL_SOCKET_IFNAME="$1"
    start 1 "${far[@]}" env NCCL_SHM_DISABLE=1 NCCL_SOCKET_IFNAME="$2"
    await "$job/summed.0" && await "$job/summed.1"
}

start_on_both_hosts '^lo,spare' '=far,far0'
check_equal 'each host listens only on the interface that is named' \
    "$(listeners) $(listeners "${far[@]}")" '10.1.0.1 10.1.0.2'
finish 0 1
check_equal 'two hosts sum' "$out" '0 summed;0 summed;'

# On a busy machine, rank 0's message may leave only after the link is down. Then it is TCP that
# gives up, which would take a quarter of an hour. This setting is the namespace's own.
echo 6 >/proc/sys/net/ipv4/tcp_retries2
start_on_both_hosts nowhere,near '^=lo'
touch "$job/go.0"
sleep 1
"${far[@]}" ip link set far0 down
finish 0
check_match 'a host that falls silent is an error' "$out" '^1 failed: rank 0 needs rank 1'

tap_done
