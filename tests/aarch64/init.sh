#!/bin/bash
# The emulated machine's first and only job: see run.sh.
export PATH=/usr/local/bin:/usr/bin:/bin
# Emulated, a signal takes about as long as the usual period.
export CORPUS_FREQUENCY=500
mkdir -p /proc /sys /dev /tmp /usr/local/bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs dev /dev
mkdir /dev/shm /dev/pts && mount -t devpts pts /dev/pts

# Debian's libc is not signed, so with signed programs each stack has frames of both kinds.
# Its table for the lazy binder is wrong, and would cut a stack now and then.
for compiler in gcc g++; do
    printf '#!/bin/sh\nexec /usr/bin/%s -mbranch-protection=standard -Wl,-z,now "$@"\n' $compiler \
        >/usr/local/bin/$compiler
    chmod +x /usr/local/bin/$compiler
done

cd /prun || exit
mapfile -t arguments <arguments
CK_TIMEOUT_MULTIPLIER=20 build/tests/unit &&
    python3 -m pytest -q -rsf --tb=short --color=no "${arguments[@]}" && echo 'All passed'
echo o >/proc/sysrq-trigger
sleep 60
