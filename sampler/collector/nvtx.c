/* Receives NVTX3 ranges. */
#include "sampler/collector/nvtx.h"

#include <wchar.h>

#include "base/table.h"
#include "sampler/collector/handles.h"
#include "sampler/collector/spans.h"

enum { MESSAGE_TEXT = 1, MESSAGE_WIDE, MESSAGE_HANDLE, WIDE_NAME_BYTES = 1024 };

struct attributes {
    uint32_t before[8];
    int32_t message_type;
    const void *message;
};

struct name_buffer {
    char text[WIDE_NAME_BYTES];
};

/* wcstombs() would follow the program's locale, which is mostly ASCII. */
static const char *narrow(const wchar_t *wide, struct name_buffer *buffer)
{
    char *out = buffer->text;
    for (; wide && *wide && out + 5 < buffer->text + WIDE_NAME_BYTES; wide++) {
        uint32_t code = *wide;
        int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
        *out++ = (char)(more ? 0xff80 >> more | code >> 6 * more : code);
        while (more--)
            *out++ = (char)(0x80 | (code >> 6 * more & 0x3f));
    }
    *out = '\0';
    return buffer->text;
}

static const char *name_of(const struct attributes *attributes, struct name_buffer *buffer)
{
    switch (attributes && attributes->message ? attributes->message_type : 0) {
    case MESSAGE_TEXT:
        return attributes->message;
    case MESSAGE_WIDE:
        return narrow(attributes->message, buffer);
    case MESSAGE_HANDLE:
        return ((const struct handle *)attributes->message)->string.text;
    default:
        return "[unnamed]";
    }
}

/* As without a tool: a program's output must not depend on prun. */
enum { DEPTH_NOT_TRACKED = -2 };

static int push_in(const void *domain, const struct attributes *attributes)
{
    struct name_buffer buffer;
    struct region_mark mark = named_mark(API_NVTX, name_of(attributes, &buffer));
    mark.domain = (uintptr_t)domain;
    find_bridge()->begin(&mark);
    return DEPTH_NOT_TRACKED;
}

static int pop_in(const void *domain)
{
    find_bridge()->end(&(struct region_mark){.api = API_NVTX, .domain = (uintptr_t)domain});
    return DEPTH_NOT_TRACKED;
}

static uint64_t start_in(const void *domain, const struct attributes *attributes)
{
    static _Atomic uint64_t last_id;
    (void)domain;
    struct name_buffer buffer;
    uint64_t id = ++last_id;
    span_begin((struct span_id){API_NVTX, {id}}, name_of(attributes, &buffer));
    return id;
}

static void end(uint64_t id)
{
    span_end((struct span_id){API_NVTX, {id}});
}

static void end_in(const void *domain, uint64_t id)
{
    (void)domain;
    end(id);
}

static int pop(void)
{
    return pop_in(NULL);
}

#define DEFINE_FORMS(name, result)                                             \
    static result name##_attributes(const struct attributes *attributes)       \
    {                                                                          \
        return name##_in(NULL, attributes);                                    \
    }                                                                          \
    static result name##_text(const char *text)                                \
    {                                                                          \
        return name##_in(NULL, &(struct attributes){{0}, MESSAGE_TEXT, text}); \
    }                                                                          \
    static result name##_wide(const wchar_t *text)                             \
    {                                                                          \
        return name##_in(NULL, &(struct attributes){{0}, MESSAGE_WIDE, text}); \
    }
DEFINE_FORMS(push, int)
DEFINE_FORMS(start, uint64_t)

static void *create_wide(const wchar_t *text)
{
    struct name_buffer buffer;
    return handle_of(narrow(text, &buffer));
}

static void *register_text(const void *domain, const char *text)
{
    (void)domain;
    return handle_of(text);
}

static void *register_wide(const void *domain, const wchar_t *text)
{
    (void)domain;
    return create_wide(text);
}

static const struct {
    int module;
    unsigned slot;
    void *function;
} receivers[] = {
    {NVTX_CORE, NVTX_START_EX, (void *)start_attributes},
    {NVTX_CORE, NVTX_START_A, (void *)start_text},
    {NVTX_CORE, NVTX_START_W, (void *)start_wide},
    {NVTX_CORE, NVTX_END, (void *)end},
    {NVTX_CORE, NVTX_PUSH_EX, (void *)push_attributes},
    {NVTX_CORE, NVTX_PUSH_A, (void *)push_text},
    {NVTX_CORE, NVTX_PUSH_W, (void *)push_wide},
    {NVTX_CORE, NVTX_POP, (void *)pop},
    {NVTX_CORE2, NVTX_DOMAIN_START, (void *)start_in},
    {NVTX_CORE2, NVTX_DOMAIN_END, (void *)end_in},
    {NVTX_CORE2, NVTX_DOMAIN_PUSH, (void *)push_in},
    {NVTX_CORE2, NVTX_DOMAIN_POP, (void *)pop_in},
    {NVTX_CORE2, NVTX_REGISTER_A, (void *)register_text},
    {NVTX_CORE2, NVTX_REGISTER_W, (void *)register_wide},
    {NVTX_CORE2, NVTX_CREATE_A, (void *)handle_of},
    {NVTX_CORE2, NVTX_CREATE_W, (void *)create_wide},
};

/* Called once by each module that uses NVTX, with that module's own tables. */
EXPORTED int InitializeInjectionNvtx2(nvtx_table_getter *get_table);
int InitializeInjectionNvtx2(nvtx_table_getter *get_table)
{
    const struct nvtx_callbacks *callbacks = get_table(NVTX_CALLBACKS_TABLE);
    if (!callbacks || !find_bridge())
        return 0;
    TABLE_EACH (receiver, receivers) {
        void ***slots;
        unsigned count;
        if (callbacks->get_slots(receiver->module, &slots, &count) && receiver->slot < count &&
            slots[receiver->slot])
            *slots[receiver->slot] = receiver->function;
    }
    return 1;
}
