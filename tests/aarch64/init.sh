#!/bin/bash
# The emulated machine's first and only job: see run.sh.
export PATH=/usr/local/bin:/usr/bin:/bin
# Emulated, a signal takes about as long as the usual period.
export CORPUS_FREQUENCY=500
mkdir -p /proc /sys /dev /tmp /usr/local/bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs dev /dev

# Debian's libc is not signed, so with signed programs each stack has frames of both kinds.
for compiler in gcc g++; do
    printf '#!/bin/sh\nexec /usr/bin/%s -mbranch-protection=standard "$@"\n' $compiler \
        >/usr/local/bin/$compiler
    chmod +x /usr/local/bin/$compiler
done

cd /prun || exit
mapfile -t arguments <arguments
CK_TIMEOUT_MULTIPLIER=20 build/tests/unit &&
    python3 -m pytest -q -rsf --tb=short --color=no "${arguments[@]}" && echo 'All passed'
echo o >/proc/sysrq-trigger
sleep 60
