// No distribution has Caliper. With -DLIBRARY this has the methods that all its annotations pass
// through, and passes regions on as its craypat service does; without, it annotates as its example.
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <pat_api.h>

namespace cali
{
struct Variant {
    uint64_t type_and_size;
    const char *text;
};

struct Attribute {
    const int *node;
    int properties() const;
};

struct Caliper {
    const char *open[16];
    int depth;
    void begin(const Attribute &attribute, const Variant &value);
    void end(const Attribute &attribute);
    void end_with_value_check(const Attribute &attribute, const Variant &value);
};
} // namespace cali

constexpr int NESTED = 256;

#ifdef LIBRARY

int cali::Attribute::properties() const
{
    return *node;
}

void cali::Caliper::begin(const Attribute &attribute, const Variant &value)
{
    if (!(attribute.properties() & NESTED))
        return;
    std::printf("%s ", value.text);
    PAT_region_push(open[depth++] = value.text);
}

void cali::Caliper::end(const Attribute &attribute)
{
    if (attribute.properties() & NESTED)
        PAT_region_pop(open[--depth]);
}

void cali::Caliper::end_with_value_check(const Attribute &, const Variant &value)
{
    depth--;
    PAT_region_pop(value.text);
}

#else

static cali::Variant text(const char *name)
{
    return {std::strlen(name) << 32 | 4, name};
}

int main(int argc, char **)
{
    static const int region_node = NESTED, loop_node = NESTED, iteration_node = 1;
    const cali::Attribute region{&region_node}, loop{&loop_node}, iteration{&iteration_node};
    cali::Caliper caliper{};
    caliper.begin(region, text("main"));
    caliper.begin(region, text("init"));
    caliper.end_with_value_check(region, text("init"));
    caliper.begin(loop, text("mainloop"));
    for (int i = 0; i < 4; i++) {
        caliper.begin(iteration, {2, nullptr});
        for (int depth = 0; depth < argc; depth++)
            caliper.begin(region, text("foo"));
        for (int depth = 0; depth < argc; depth++)
            caliper.end(region);
        caliper.end(iteration);
    }
    caliper.end(loop);
    caliper.end_with_value_check(region, text("main"));
}

#endif
