/* Caliper's C, C++ and Fortran annotations all pass through three methods of cali::Caliper. What
 * its services then pass on to other APIs is recognised by name, and counts once. Its
 * globals pass through a fourth. */
#include "base/table.h"
#include "sampler/regions/adapters.h"
#include "sampler/regions/regions.h"
#include "shm/regions.h"

enum { NESTED_PROPERTY = 256, GLOBAL_PROPERTY = 512 };
enum { TYPE_INT = 2, TYPE_UNSIGNED = 3, TYPE_STRING = 4, TYPE_DOUBLE = 6, TYPE_BOOL = 7 };

struct variant {
    uint64_t type_and_size;
    union {
        const char *text;
        int64_t number;
        bool truth;
    };
};

struct attribute {
    uintptr_t node;
};

/* Old releases return an error code. */
static struct {
    long (*begin)(void *, const struct attribute *, const struct variant *);
    long (*end)(void *, const struct attribute *);
    long (*end_named)(void *, const struct attribute *, const struct variant *);
    long (*set)(void *, const struct attribute *, const struct variant *);
    int (*properties)(const struct attribute *);
    const char *(*name)(const struct attribute *);
} original;

static bool has_property(const struct attribute *attribute, int property)
{
    return original.properties && attribute->node && original.properties(attribute) & property;
}

/* Other attributes, such as a loop's iteration, are values and not regions. */
static bool is_region(const struct attribute *attribute)
{
    return has_property(attribute, NESTED_PROPERTY);
}

static struct region_mark mark_of(const struct attribute *attribute, const struct variant *value)
{
    struct region_mark mark = {.api = API_CALIPER, .domain = attribute->node};
    unsigned type = value ? value->type_and_size & 0xff : 0;
    if (type == TYPE_STRING) {
        mark.name = value->text;
        mark.length = strnlen(value->text, value->type_and_size >> 32);
    } else if (value) {
        mark.kind = REGION_NUMBERED;
        mark.number = type == TYPE_INT || type == TYPE_UNSIGNED ? value->number : 0;
    }
    return mark;
}

static long wrap_begin(void *caliper, const struct attribute *attribute,
                       const struct variant *value)
{
    if (is_region(attribute)) {
        struct region_mark mark = mark_of(attribute, value);
        region_begin(&mark);
    }
    return original.begin(caliper, attribute, value);
}

static long ended(const struct attribute *attribute, const struct variant *value, long result)
{
    if (is_region(attribute)) {
        struct region_mark mark = mark_of(attribute, value);
        region_end(&mark);
    }
    return result;
}

static long wrap_end(void *caliper, const struct attribute *attribute)
{
    return ended(attribute, NULL, original.end(caliper, attribute));
}

static long wrap_end_named(void *caliper, const struct attribute *attribute,
                           const struct variant *value)
{
    return ended(attribute, value, original.end_named(caliper, attribute, value));
}

static void store_global(struct shm_global *global, const struct variant *value)
{
    unsigned type = value->type_and_size & 0xff;
    if (type == TYPE_STRING) {
        size_t length = strnlen(value->text, MIN(value->type_and_size >> 32, LONGEST_GLOBAL_TEXT));
        memcpy(global->text, value->text, length);
        global->text[length] = '\0';
    } else {
        global->integer = type == TYPE_BOOL ? value->truth : value->number;
    }
    global->type = type == TYPE_STRING                     ? GLOBAL_TEXT
                   : type == TYPE_DOUBLE                   ? GLOBAL_REAL
                   : type == TYPE_UNSIGNED                 ? GLOBAL_UNSIGNED
                   : type == TYPE_INT || type == TYPE_BOOL ? GLOBAL_INT
                                                           : GLOBAL_UNSET;
}

static long wrap_set(void *caliper, const struct attribute *attribute, const struct variant *value)
{
    const char *name = process.regions && original.name && has_property(attribute, GLOBAL_PROPERTY)
                           ? original.name(attribute)
                           : NULL;
    bool is_programs = name && *name && !starts_with(name, "cali.");
    struct shm_global *global = is_programs ? regions_global(process.regions, name) : NULL;
    if (global)
        store_global(global, value);
    return original.set(caliper, attribute, value);
}

#define ROW(symbol, wrapper, field)                                      \
    {                                                                    \
        symbol, wrapper, (void **)&original.field, WANTED_REGIONS, false \
    }
const struct wrapper caliper_wrappers[] = {
    ROW("_ZNK4cali9Attribute10propertiesEv", NULL, properties),
    ROW("_ZNK4cali9Attribute10name_c_strEv", NULL, name),
    ROW("_ZN4cali7Caliper3setERKNS_9AttributeERKNS_7VariantE", (void *)wrap_set, set),
    ROW("_ZN4cali7Caliper5beginERKNS_9AttributeERKNS_7VariantE", (void *)wrap_begin, begin),
    ROW("_ZN4cali7Caliper3endERKNS_9AttributeE", (void *)wrap_end, end),
    ROW("_ZN4cali7Caliper20end_with_value_checkERKNS_9AttributeERKNS_7VariantE",
        (void *)wrap_end_named, end_named),
    {0},
};
