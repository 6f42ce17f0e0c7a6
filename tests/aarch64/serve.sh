#!/bin/busybox sh
# shellcheck shell=sh
# The first job of counters.sh's machine: runs each line from the console, and prints its status.
/bin/busybox mkdir -p /busybox /proc /sys /dev /tmp
/bin/busybox --install -s /busybox
export PATH=/prun/build/bin:/busybox:/usr/bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs dev /dev
echo 'nobody:x:65534:65534::/tmp:/busybox/sh' >/etc/passwd
chmod 777 /tmp
cd /tmp || exit
stty -echo -onlcr
status=0
while printf '\nstatus %s\n' "$status" && read -r command; do
    sh -c "$command" </dev/null >output 2>&1
    status=$?
    cat output
done
