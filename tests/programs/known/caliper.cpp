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
    union {
        const char *text;
        int64_t integer;
        double real;
    };
};

struct Node {
    int properties;
    const char *name;
};

struct Attribute {
    const Node *node;
    int properties() const;
    const char *name_c_str() const;
};

struct Caliper {
    const char *open[16];
    int depth;
    void begin(const Attribute &attribute, const Variant &value);
    void end(const Attribute &attribute);
    void set(const Attribute &attribute, const Variant &value);
    void end_with_value_check(const Attribute &attribute, const Variant &value);
};
} // namespace cali

constexpr int NESTED = 256, GLOBAL = 512;

#ifdef LIBRARY

int cali::Attribute::properties() const
{
    return node->properties;
}

const char *cali::Attribute::name_c_str() const
{
    return node->name;
}

void cali::Caliper::set(const Attribute &attribute, const Variant &)
{
    std::printf("%s ", attribute.name_c_str());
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
    return {std::strlen(name) << 32 | 4, {name}};
}

static void set_globals(cali::Caliper &caliper)
{
    static const cali::Node size{GLOBAL, "size"}, step{GLOBAL, "dt"}, deck{GLOBAL, "deck"},
        own{GLOBAL, "cali.caliper.version"}, local{1, "local"};
    cali::Variant integer{2, {}}, real{6, {}};
    integer.integer = -64;
    real.real = 0.1;
    caliper.set({&size}, integer);
    caliper.set({&step}, real);
    caliper.set({&deck}, text("a longer, earlier value"));
    caliper.set({&deck}, text("in.melt"));
    caliper.set({&own}, text("2.15"));
    caliper.set({&local}, integer);
}

int main(int argc, char **)
{
    static const cali::Node region_node{NESTED, "region"}, loop_node{NESTED, "loop"},
        iteration_node{1, "iteration"};
    const cali::Attribute region{&region_node}, loop{&loop_node}, iteration{&iteration_node};
    cali::Caliper caliper{};
    set_globals(caliper);
    caliper.begin(region, text("main"));
    caliper.begin(region, text("init"));
    caliper.end_with_value_check(region, text("init"));
    caliper.begin(loop, text("mainloop"));
    for (int i = 0; i < 4; i++) {
        caliper.begin(iteration, {2, {}});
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
