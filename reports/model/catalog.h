/* Every module and function of an experiment, each once, and which functions an address is in. */
#pragma once

#include "reports/model/groups.h"
#include "reports/model/name_store.h"

struct catalog_module {
    struct profile_module identity;
    const char *name;
    unsigned group;
    bool lacks_names;
    bool lacks_dwarf_part;
    struct name_store *names;
};

struct function {
    char *name;
    const char *module; /* NULL for a row in square brackets */
    const char *file;   /* NULL if unknown */
    unsigned line;
    unsigned group;
    uint64_t key; /* with the line, what makes it this function */
    /* These may be NULL. Like the module and the file, they are the catalog's words. */
    const char *kind;        /* of a named frame; see function_kind() */
    const char *module_path; /* two libraries can have one name */
    const char *aliases;     /* its other names, one on each line */
};

/* "native", "marker" for a row in square brackets, or a named frame's kind, such as "python". */
static inline const char *function_kind(const struct function *function)
{
    return function->kind ? function->kind : function->module ? "native" : "marker";
}

static inline bool function_is_python(const struct function *function)
{
    return function->kind && strcmp(function->kind, FRAME_PYTHON) == 0;
}

static inline bool function_is_device_work(const struct function *function)
{
    return function->kind && strcmp(function->kind, FRAME_GPU) == 0;
}

/* Whether it is only known as MODULE+0xSTART. */
static inline bool function_is_nameless(const struct function *function)
{
    return function->module && starts_with(function->name, function->module) &&
           starts_with(function->name + strlen(function->module), "+0x");
}

/* clang's parallel regions and tasks, which have no name of the function that they are from. */
static inline bool function_is_outlined(const struct function *function)
{
    return strstr(function->name, ".omp_outlined") ||
           starts_with(function->name, ".omp_task_entry.");
}

static inline struct rule_subject function_as_subject(const struct function *function)
{
    const char *path = function->module_path ? function->module_path : function->module;
    return (struct rule_subject){function_is_python(function) && function->file ? function->file
                                                                                : path,
                                 function->name, function->aliases};
}

#define NO_FUNCTION UINT32_MAX
#define CUT_NAME "[cut]"
#define NOT_SAMPLED_NAME "[not sampled]"
#define SMALL_PATHS_NAME "[small paths]"
#define PRUN_NAME "[prun]"
#define KERNEL_NAME "[kernel]"
#define WAITING_FOR_CORE_NAME "[waiting for a core]"

static inline bool function_is_mpi(const struct function *function)
{
    return function->group == GROUP_MPI || function->group == GROUP_MPI_SYNC;
}

/* MPI's functions for files are in the group IO. Some of MPICH's only jump to a twin in ROMIO. */
static inline bool function_is_mpi_io(const struct function *function)
{
    return function->group == GROUP_IO &&
           (starts_with(function->name, "MPI_File_") || starts_with(function->name, "MPIOI_File_"));
}

/* A place from which a function is called. Site 0 is the unknown one. */
struct site {
    uint32_t function;
    const char *file; /* NULL if unknown */
    unsigned line;
};

struct catalog {
    struct name_library *names;
    struct word_table words;
    const struct groups *groups;
    ARRAY(struct catalog_module *) modules;
    ARRAY(struct function) functions;
    ARRAY(uint32_t) chains; /* a length, that many functions, and a flag for each */
    ARRAY(struct site) sites;
    struct map site_numbers; /* by file, function and line */
    struct map sites_at_addresses;
    struct map module_numbers;
    struct map function_numbers;
    struct map wrapped_functions;
    struct map chain_starts;
    struct map header_verdicts;
};

/* An index into `modules`. */
uint32_t catalog_module(struct catalog *catalog, const struct profile_module *module);
/* The same for each of a profile's module numbers. The caller frees the result. */
uint32_t *catalog_modules_of(struct catalog *catalog, const struct profile *profile);
/* The catalog's one copy of a text. */
const char *catalog_word(struct catalog *catalog, const char *text);
/* A word for both, either of which may be NULL. If they differ, it is their common start and a *.
 */
const char *catalog_common_word(struct catalog *catalog, const char *word, const char *text);
/* These find the one that is like it, or add a copy. */
uint32_t catalog_function(struct catalog *catalog, const struct function *function);
uint32_t catalog_site_like(struct catalog *catalog, struct site site);
/* With no names, every group is selected. */
bool catalog_selects_group(const struct catalog *catalog, const word_list *names,
                           uint32_t function);

/* The length of the chain at this address, then its functions. Lasts until the next call. */
const uint32_t *catalog_chain(struct catalog *catalog, uint32_t module, uint64_t address);

/* Whether chain[position] was inlined from a system header. Tables charge such code to the function
 * that it was inlined into. */
static inline bool chain_is_system_inline(const uint32_t *chain, uint32_t position)
{
    return chain[chain[0] + position];
}

struct catalog catalog_new(struct name_library *names, const struct groups *groups);

/* An index into `sites`. Functions inlined from system headers are passed over. */
uint32_t catalog_site(struct catalog *catalog, uint32_t module, uint64_t address);

/* The site at which the function at this level of the address's chain is. */
uint32_t catalog_line(struct catalog *catalog, uint32_t module, uint64_t address, uint32_t level,
                      uint32_t function);

/* A function that ends with a jump leaves no frame: a library's public one that goes on to an
 * internal one, or the user's that ends by opening a parallel region. If the call at `address` in
 * `caller` led in that way to `seen` in `library`, this is the function that it named; else
 * NO_FUNCTION. It outdates the last catalog_chain(). */
uint32_t catalog_vanished_callee(struct catalog *catalog, uint32_t caller, uint64_t address,
                                 uint32_t library, uint32_t seen);

/* The same function that samples in it give. */
uint32_t catalog_wrapped_function(struct catalog *catalog, const char *name, enum call_group group);
uint32_t catalog_sync_function(struct catalog *catalog, uint32_t mpi_function);

/* A function that the recorder named itself: see struct named_frame. Its module is its kind
 * in square brackets, and one of the kind "marker" has none. `file` may be NULL or empty. */
uint32_t catalog_named_function(struct catalog *catalog, const char *kind, const char *name,
                                const char *file, unsigned line);

uint32_t catalog_marker(struct catalog *catalog, enum marker marker);
uint32_t catalog_bracket_row(struct catalog *catalog, const char *name, unsigned group);

void catalog_free(struct catalog *catalog);
