#include "launcher/watch/generated/jit_objects.h"

#include <sys/uio.h>

#include "base/map.h"
#include "base/proc.h"
#include "launcher/watch/generated/jit_descriptors.h"
#include "launcher/watch/generated/jit_image.h"
#include "shm/generated_code.h"
#include "shm/registry.h"

enum { INTERFACE_VERSION = 1, MOST_OBJECTS = 1 << 16, LARGEST_IMAGE = 64 << 20 };

struct jit_object {
    uint64_t entry_address;
    struct jit_entry entry;
    uint64_t digest; /* of its image, since a new one may get the memory of an old one */
    struct jit_image image;
    struct span extent; /* of its functions */
    bool has_sites;
    bool is_listed;
    bool is_gone;
    /* Its rows are there if they are from the table's present filling. */
    unsigned filling;
    uint32_t first_row;
    uint32_t end_row;
};

/* The rows of all processes. When they run out they are cleared, and from then on only objects that
 * have been sampled get any. */
static uint32_t row_count;
static unsigned filling = 1;

static bool try_to_add_rows(const struct code_sites *sites, struct jit_object *object)
{
    object->first_row = row_count;
    ARRAY_EACH (rule, object->image.rules)
        if (!code_rows_add(sites->shm, &row_count, sites->module, rule->start, rule->end,
                           rule->value))
            return false;
    return true;
}

static void add_rows(const struct code_sites *sites, struct jit_object *object)
{
    if (object->filling == filling || !object->image.rules.count)
        return;
    if (!try_to_add_rows(sites, object) && object->first_row) {
        code_rows_clear(sites->shm);
        row_count = 0;
        filling++;
        try_to_add_rows(sites, object);
    }
    object->end_row = row_count;
    object->filling = filling;
    atomic_fetch_add(&code_space_of(sites->shm, sites->module)->version, 1);
}

static bool name_site(const struct code_sites *sites, struct jit_object *object,
                      struct code_site *site)
{
    uint64_t frame = jit_image_frame(&object->image, sites->shm, site->address);
    if (!frame)
        return false;
    site->frame = frame;
    site->is_in_object = object->has_sites = true;
    add_rows(sites, object);
    return true;
}

static bool overlaps(const struct span *a, const struct span *b)
{
    return a->start < b->end && b->start < a->end;
}

bool jit_objects_add_site(struct jit_objects *objects, struct code_site *site)
{
    struct span place = {site->address, site->address + 1, 0};
    for (size_t i = objects->all.count; i--;)
        if (!objects->all.items[i]->is_gone && overlaps(&objects->all.items[i]->extent, &place) &&
            name_site(objects->sites, objects->all.items[i], site))
            return true;
    objects->has_unknown_code = true;
    return false;
}

/* Its addresses may be given to other code from now on. */
static void retire(struct code_sites *sites, struct jit_object *object)
{
    if (object->is_gone)
        return;
    object->is_gone = true;
    if (object->filling == filling)
        code_rows_remove(sites->shm, object->first_row, object->end_row);
    size_t first = site_list_search(&sites->current, object->extent.start);
    for (size_t index = site_list_search(&sites->current, object->extent.end); index-- > first;)
        if (sites->current.items[index]->is_in_object &&
            spans_find(&object->image.functions, sites->current.items[index]->address))
            sites_replace(sites, index);
}

static void object_free(struct jit_object *object)
{
    jit_image_free(&object->image);
    free(object);
}

static bool shares_code(const struct jit_object *a, const struct jit_object *b)
{
    if (!overlaps(&a->extent, &b->extent))
        return false;
    ARRAY_EACH (function, a->image.functions) {
        const struct span *other = spans_before(&b->image.functions, function->end - 1);
        if (other && overlaps(function, other))
            return true;
    }
    return false;
}

static void enter(struct jit_objects *objects, struct jit_object *object)
{
    struct code_sites *sites = objects->sites;
    ARRAY_EACH (older, objects->all)
        if (shares_code(object, *older))
            retire(sites, *older);
    *ARRAY_ADD(objects->all) = object;
    size_t end = site_list_search(&sites->current, object->extent.end);
    for (size_t index = site_list_search(&sites->current, object->extent.start); index < end;
         index++)
        name_site(sites, object, sites->current.items[index]);
    if (filling == 1 && row_count < SHM_MAX_CODE_ROWS / 2)
        add_rows(sites, object);
}

/* One walk along a process's lists. */
struct pass {
    struct jit_objects *objects;
    pid_t reader;
    bool is_thorough;   /* else it ends at the first object that is known */
    struct map numbers; /* by its entry's address, 1 + an object's index */
    struct map visited;
    ARRAY(struct jit_object *) fresh; /* the newest first */
};

static bool read_process(const struct pass *pass, uint64_t address, void *to, size_t size)
{
    struct iovec local = {to, size}, remote = {(void *)address, size};
    return process_vm_readv(pass->reader, &local, 1, &remote, 1, 0) == (ssize_t)size;
}

/* Empty if it cannot be read. */
static struct bytes read_image(const struct pass *pass, const struct jit_entry *entry)
{
    size_t size = entry->image_size <= LARGEST_IMAGE ? entry->image_size : 0;
    struct bytes image = {xmalloc(size + 1), size, size};
    if (!read_process(pass, entry->image, image.data, size))
        image.size = 0;
    return image;
}

static struct jit_object *object_new(uint64_t address, const struct jit_entry *entry,
                                     struct bytes contents)
{
    struct jit_object *object = xcalloc(1, sizeof *object);
    object->entry_address = address;
    object->entry = *entry;
    object->digest = hash_bytes(0, contents.data, contents.size);
    object->image = jit_image_read(contents);
    ARRAY_EACH (function, object->image.functions) {
        object->extent.start = object->image.functions.items[0].start;
        object->extent.end = MAX(object->extent.end, function->end);
    }
    return object;
}

/* Returns whether it was known. A list grows at its head, so that is where memory is used again. */
static bool visit(struct pass *pass, uint64_t address, const struct jit_entry *entry, bool is_head)
{
    uint32_t number = map_get(&pass->numbers, 0, address);
    struct jit_object *known = number ? pass->objects->all.items[number - 1] : NULL;
    bool looks_same =
        known && known->entry.image == entry->image && known->entry.image_size == entry->image_size;
    if (looks_same && !is_head && !known->has_sites)
        return known->is_listed = true;
    struct bytes contents = read_image(pass, entry);
    /* An image that cannot be read is being freed, or its process is ending. */
    if (looks_same &&
        (!contents.size || known->digest == hash_bytes(0, contents.data, contents.size))) {
        free(contents.data);
        return known->is_listed = true;
    }
    if (known) {
        retire(pass->objects->sites, known);
        known->entry_address = 0;
    }
    *ARRAY_ADD(pass->fresh) = object_new(address, entry, contents);
    return false;
}

/* Returns whether it saw the whole list. */
static bool walk_list(struct pass *pass, uint64_t descriptor_address)
{
    struct jit_descriptor before, after;
    struct jit_entry entry;
    if (!read_process(pass, descriptor_address, &before, sizeof before) ||
        before.version != INTERFACE_VERSION)
        return false;
    for (uint64_t at = before.first_entry; at; at = entry.next)
        if (pass->visited.count >= MOST_OBJECTS || (*map_at(&pass->visited, 0, at))++ ||
            !read_process(pass, at, &entry, sizeof entry) ||
            (visit(pass, at, &entry, at == before.first_entry) && !pass->is_thorough))
            return false;
    return read_process(pass, descriptor_address, &after, sizeof after) &&
           memcmp(&before, &after, sizeof before) == 0;
}

/* One that newer code has covered is remembered for as long as it is listed. */
static void drop_unlisted(struct jit_objects *objects, bool lists_were_whole)
{
    size_t kept = 0;
    ARRAY_EACH (entry, objects->all) {
        struct jit_object *object = *entry;
        bool stays = object->entry_address && (object->is_listed || !lists_were_whole);
        object->is_listed = false;
        if (stays) {
            objects->all.items[kept++] = object;
        } else {
            retire(objects->sites, object);
            object_free(object);
        }
    }
    objects->all.count = kept;
}

void jit_objects_read_news(struct jit_objects *objects, pid_t reader, size_t sharers)
{
    struct shm_code_space *space = code_space_of(objects->sites->shm, objects->sites->module);
    if (objects->has_unknown_code && allowance_is_due(&objects->finding) && proc_is_own()) {
        allowance_begin(&objects->finding);
        jit_descriptors_find(reader, space, &objects->finding);
        allowance_end(&objects->finding, sharers);
        objects->has_unknown_code = false;
    }
    struct pass pass = {objects, reader, .is_thorough = allowance_is_due(&objects->checking)};
    allowance_begin(&objects->checking);
    for (size_t i = 0; i < objects->all.count; i++)
        *map_at(&pass.numbers, 0, objects->all.items[i]->entry_address) = i + 1;
    bool are_whole = true;
    TABLE_EACH (descriptor, space->descriptors)
        are_whole &= !*descriptor || walk_list(&pass, *descriptor);
    drop_unlisted(objects, are_whole);
    /* Reading a new object does not recur. */
    if (pass.is_thorough && !pass.fresh.count)
        allowance_end(&objects->checking, sharers);
    for (size_t i = pass.fresh.count; i--;)
        enter(objects, pass.fresh.items[i]);
    map_free(&pass.numbers);
    map_free(&pass.visited);
    free(pass.fresh.items);
}

void jit_objects_end(struct jit_objects *objects)
{
    ARRAY_EACH (object, objects->all)
        object_free(*object);
    free(objects->all.items);
    *objects = (struct jit_objects){0};
}
