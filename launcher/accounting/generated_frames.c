#include "launcher/accounting/generated_frames.h"

#include "base/libraries.h"
#include "launcher/cli/messages.h"
#include "launcher/watch/generated/generated_code.h"
#include "shm/tree.h"

enum { NOTICEABLE_PART = 20, FEWEST_SAMPLES = 10 };

void generated_frames_add_late(const struct run *run, struct profile *profile)
{
    size_t count;
    const uint32_t *entries = tracer_generated_entries(run->watch.tracer, &count);
    for (size_t i = 0; i < count; i++)
        ARRAY_ADD(profile->late_frames)->address =
            frame_address(generated_code_frame(run->segment.shm->entries[entries[i]].key));
}

static bool has_much_unnamed_code(const struct profile *profile)
{
    uint64_t unnamed = 0, all = 0;
    ARRAY_EACH (cell, profile->cells) {
        const struct profile_node *node = &profile->nodes.items[cell->node - 1];
        uint64_t samples = cell->metric == METRIC_USER ? cell->samples : 0;
        unnamed += !node->module && node->address == MARKER_GENERATED_CODE ? samples : 0;
        all += samples;
    }
    return unnamed >= FEWEST_SAMPLES && unnamed * NOTICEABLE_PART >= all;
}

static const char *advice_for(const struct profile *profile)
{
    static const struct {
        const char *makers;
        const char *advice;
    } table[] = {
        {LIBJVM, "run java with -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit "
                 "-XX:+PreserveFramePointer"},
        {LIBJULIA, "set ENABLE_GDBLISTENER=1 for Julia"},
        {V8_HOSTS, "run node with --perf-basic-prof"},
    };
    TABLE_EACH (row, table)
        ARRAY_EACH (module, profile->modules)
            if (library_is(module->path, row->makers))
                return row->advice;
    return "have its maker write /tmp/perf-PID.map, or register it with GDB";
}

void generated_frames_note_unnamed(const struct run *run, const struct profile *profile)
{
    if (!(run->child.ended || run->was_killed) || !has_much_unnamed_code(profile))
        return;
    const char *problem = generated_code_map_problem();
    AUTO_FREE char *note =
        problem ? formatted("[generated code] has no names, as its /tmp/perf-PID.map %s", problem)
                : formatted("[generated code] has no names; %s", advice_for(profile));
    note_for_report(note);
}
