#!/bin/bash
# Fails if an include goes against the layers of docs/architecture.md, or headers form a circle.
set -euo pipefail
cd "$(dirname "$0")/.."

# A folder, then those that it may include. It may also include whatever they may.
layers='
base
format               base
shm                  format
unwind               shm
symbolize            format
sampler              unwind include
launcher/cli         unwind symbolize
launcher/events      launcher/cli
launcher/job         launcher/events
launcher/supervise   launcher/job
launcher/output      launcher/job
launcher/watch       launcher/output
launcher/accounting  launcher/watch
launcher/recorder    launcher/accounting
reports/model        symbolize
reports/merge        reports/model
reports/timeline     reports/merge
reports/analysis     reports/timeline
reports/compare      reports/analysis
reports/render       reports/compare
reports/export       reports/render
reports/page         reports/render
reports/cli          reports/export reports/page'

includes=$(grep -r --include='*.[chS]' '^#include "' base format shm unwind symbolize sampler launcher reports |
    sed 's/:#include "/ /; s/".*//')

LAYERS=$layers awk '
    function layer_of(path,    layer) {
        for (layer in is_layer)
            if (index(path, layer "/") == 1)
                return layer
        return path
    }
    BEGIN {
        is_layer["include"]
        rows = split(ENVIRON["LAYERS"], row, "\n")
        for (i = 2; i <= rows; i++) {
            words = split(row[i], word, " ")
            is_layer[word[1]]
            for (j = 1; j <= words; j++) {
                may_include[word[1], word[j]]
                for (lower in is_layer)
                    if ((word[j], lower) in may_include)
                        may_include[word[1], lower]
            }
        }
    }
    !((layer_of($1), layer_of($2)) in may_include) {
        print $1 ": " layer_of($1) " may not include " $2
        has_failed = 1
    }
    END { exit has_failed }' <<<"$includes"

# tsort names the members of a circle, and fails.
tsort <<<"$includes" >/dev/null
