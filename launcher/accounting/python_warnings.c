#include "launcher/accounting/python_warnings.h"

#include "base/libraries.h"
#include "launcher/accounting/program_symbols.h"
#include "launcher/cli/messages.h"
#include "launcher/watch/main_thread.h"
#include "symbolize/elf_file.h"

/* An interpreter that is changing its chain tears under one in a hundred. */
enum { WHOLE_STACKS_PER_TORN = 20, FEWEST_TORN_STACKS = 10 };

/* From 3.10, the interpreter's state has a section of its own, which stripping leaves. */
static bool holds_interpreter(const char *path)
{
    static const char *const runtime[] = {"_PyRuntime"};
    Elf *elf = elf_file_open(path);
    GElf_Shdr header;
    bool has_section = elf && elf_file_section(elf, ".PyRuntime", &header);
    elf_end(elf);
    return has_section || program_defines(path, runtime, COUNT_OF(runtime));
}

static void warn_of_unseen_interpreter(const struct run *run, const struct profile *profile)
{
    const char *program = program_to_inspect(profile);
    bool is_outside = watch_relies_on_outside(&run->watch, watch_main_thread(&run->watch));
    bool has_interpreter = program && holds_interpreter(program);
    ARRAY_EACH (module, profile->modules)
        has_interpreter |= is_outside && library_is(module->path, PYTHONS);
    if (has_interpreter && is_outside)
        warn("the stacks have no Python functions: those need the sampler, which cannot enter a "
             "static program; in a container, put prun inside");
    else if (has_interpreter)
        warn("the stacks have no Python functions: %s does not export its interpreter; link it "
             "with -rdynamic",
             file_name(program));
}

void python_warn(const struct run *run, const struct profile *profile)
{
    const struct shm *shm = run->segment.shm;
    if (!run->child.ended)
        return;
    if (shm->torn_python_stacks >= FEWEST_TORN_STACKS &&
        shm->torn_python_stacks > shm->whole_python_stacks / WHOLE_STACKS_PER_TORN)
        warn("many stacks have no Python functions, since the interpreter's frames could not be "
             "followed; -O metrics says how many");
    if (!shm->has_python)
        warn_of_unseen_interpreter(run, profile);
}
