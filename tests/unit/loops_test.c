/* Instructions, the nests of made-up flow graphs, and the findings of made-up loops. */
#include "reports/analysis/findings/findings.h"
#include "symbolize/loop_nest.h"
#include "tests/unit/made_up_ranks.h"
#include "tests/unit/suites.h"

enum { X86 = EM_X86_64, ARM = EM_AARCH64, SVE = SCALABLE_BITS };

/* An assembler gave the bytes. The traits are: arithmetic, division, gather, unknown. */
static const struct encoding {
    unsigned machine;
    const char *text;
    const char *bytes;
    const char *traits;
    unsigned bits;
} encodings[] = {
    {X86, "addsd %xmm1, %xmm0", "f20f58c1", "a", 0},
    {X86, "mulps (%rax), %xmm0", "0f5900", "a", 128},
    {X86, "sqrtpd %xmm1, %xmm0", "660f51c1", "ad", 128},
    {X86, "idivq %rcx", "48f7f9", "d", 0},
    {X86, "fmulp", "dec9", "a", 0},
    {X86, "cvtsi2sd %rax, %xmm0", "f2480f2ac0", "", 0},
    {X86, "movapd %xmm1, %xmm0", "660f28c1", "", 0},
    {X86, "paddd %xmm1, %xmm0", "660ffec1", "", 128},
    {X86, "vfmadd231sd %xmm2, %xmm1, %xmm0", "c4e2f1b9c2", "a", 0},
    {X86, "vdivpd %ymm2, %ymm1, %ymm0", "c5f55ec2", "ad", 256},
    {X86, "vgatherdpd %ymm2, (%rax,%xmm1,8), %ymm0", "c4e2ed9204c8", "g", 256},
    {X86, "vfmadd231pd 64(%rax,%rcx,8), %zmm1, %zmm0", "62f2f548b844c801", "a", 512},
    {X86, "vaddpd %ymm17, %ymm18, %ymm19 {%k1}", "62a1ed2158d9", "a", 256},
    {X86, "vmulsd %xmm17, %xmm18, %xmm19", "62a1ef0059d9", "a", 0},
    {X86, "vsqrtps {rn-sae}, %zmm1, %zmm0", "62f17c1851c1", "ad", 512},
    {X86, "vscatterdpd %zmm0, (%rax,%ymm1,8) {%k1}", "62f2fd49a204c8", "g", 512},
    {X86, "kmovd %eax, %k1", "c5fb92c8", "", 0},
    {X86, "endbr64", "f30f1efa", "", 0},
    {ARM, "fadd d0, d1, d2", "2028621e", "a", 0},
    {ARM, "fmadd s0, s1, s2, s3", "200c021f", "a", 0},
    {ARM, "fmla v0.2d, v1.2d, v2.2d", "20cc624e", "a", 128},
    {ARM, "fmul v0.2s, v1.2s, v2.2s", "20dc222e", "a", 64},
    {ARM, "fsqrt v0.4s, v1.4s", "20f8a16e", "ad", 128},
    {ARM, "sdiv x0, x1, x2", "200cc29a", "d", 0},
    {ARM, "fcmp d0, d1", "0020611e", "", 0},
    {ARM, "add v0.4s, v1.4s, v2.4s", "2084a24e", "", 128},
    {ARM, "fmla z0.d, p0/m, z1.d, z2.d", "2000e265", "a", SVE},
    {ARM, "fdiv z0.s, p0/m, z0.s, z1.s", "20808d65", "ad", SVE},
    {ARM, "ld1d {z0.d}, p0/z, [x0, z1.d, lsl #3]", "00c0e1c5", "g", SVE},
    {ARM, "whilelo p0.d, x0, x1", "001ce125", "", 0},
};

START_TEST(an_instruction_has_its_length_and_its_work)
{
    const struct encoding *known = &encodings[_i];
    unsigned char bytes[LONGEST_INSTRUCTION];
    size_t size = strlen(known->bytes) / 2;
    for (size_t i = 0; i < size; i++)
        bytes[i] = strtoul((char[]){known->bytes[2 * i], known->bytes[2 * i + 1], 0}, NULL, 16);
    instruction_list code = {0};
    instructions_decode(&code, known->machine, bytes, 0, size);
    const struct instruction *read = code.items;
    AUTO_FREE char *expected = formatted("%s: 1 %s %u", known->text, known->traits, known->bits);
    assert_text(formatted("%s: %zu %s%s%s%s %u", known->text, code.count,
                          read->work == WORK_ARITHMETIC ? "a" : "", read->is_division ? "d" : "",
                          read->is_gather ? "g" : "", read->work == WORK_UNKNOWN ? "u" : "",
                          read->vector_bits),
                expected);
    free(code.items);
}
END_TEST

START_TEST(any_bytes_are_decoded_to_their_end)
{
    enum { SIZE = 20000 };
    AUTO_FREE unsigned char *bytes = xmalloc(SIZE);
    srand48(_i);
    for (size_t i = 0; i < SIZE; i++)
        bytes[i] = lrand48();
    instruction_list code = {0};
    instructions_decode(&code, _i % 2 ? X86 : ARM, bytes, 0, SIZE);
    uint64_t end = 0;
    ARRAY_EACH (at, code) {
        ck_assert(at->address == end && at->size);
        end += at->size;
    }
    ck_assert_uint_eq(end, SIZE);
    free(code.items);
}
END_TEST

enum { MOST_BLOCKS = 40, SEEDS = 300 };

static uint32_t add_block(struct flow_graph *graph)
{
    bool is_first = !graph->blocks.count;
    ARRAY_ADD(graph->blocks)->is_entry = is_first;
    return graph->blocks.count - 1;
}

static void add_way(struct flow_graph *graph, uint32_t from, uint32_t to)
{
    *ARRAY_ADD(graph->blocks.items[from].successors) = to;
    *ARRAY_ADD(graph->blocks.items[to].predecessors) = from;
}

START_TEST(a_block_is_in_a_loop_if_it_is_on_a_cycle)
{
    for (int seed = 0; seed < SEEDS; seed++) {
        srand48(seed);
        struct flow_graph graph = {0};
        uint64_t reaches[MOST_BLOCKS] = {0};
        uint32_t count = 0, wanted = (uint32_t)lrand48() % MOST_BLOCKS;
        do
            add_block(&graph);
        while (count++ < wanted);
        for (long left = lrand48() % (2 * count); left; left--) {
            uint32_t from = lrand48() % count, to = lrand48() % count;
            add_way(&graph, from, to);
            reaches[from] |= UINT64_C(1) << to;
        }
        for (uint32_t via = 0; via < count; via++)
            for (uint32_t from = 0; from < count; from++)
                reaches[from] |= reaches[from] >> via & 1 ? reaches[via] : 0;
        struct loop_nest nest = loop_nest_of(&graph);
        for (uint32_t block = 0; block < count; block++)
            ck_assert_int_eq(nest.innermost[block] != 0, reaches[block] >> block & 1);
        ARRAY_EACH (loop, nest.loops)
            ARRAY_EACH (block, loop->blocks)
                ck_assert(reaches[*block] >> *loop->blocks.items & 1);
        loop_nest_free(&nest);
        flow_graph_free(&graph);
    }
}
END_TEST

/* A few statements behind the last block, each an `if` or a loop that is tested at its top or its
 * bottom, and may have a `break` or a `continue`. Notes each block's depth. */
static void add_statements(struct flow_graph *graph, number_list *depths, unsigned depth)
{
    for (long left = lrand48() % 3; left && graph->blocks.count < 200; left--) {
        long kind = lrand48() % 3;
        uint32_t head = add_block(graph);
        *ARRAY_ADD(*depths) = depth + (kind > 0);
        add_way(graph, head - 1, head);
        add_statements(graph, depths, depth + (kind > 0));
        uint32_t last = add_block(graph), after = add_block(graph);
        *ARRAY_ADD(*depths) = depth + (kind > 0);
        *ARRAY_ADD(*depths) = depth;
        add_way(graph, last - 1, last);
        add_way(graph, last, kind ? head : after);
        add_way(graph, kind == 1 ? last : head, after);
        if (kind && lrand48() % 2)
            add_way(graph, last - 1, kind == 1 ? after : head);
    }
}

START_TEST(the_nests_of_structured_code_are_found)
{
    for (int seed = 0; seed < SEEDS; seed++) {
        srand48(seed);
        struct flow_graph graph = {0};
        number_list depths = {0};
        *ARRAY_ADD(depths) = add_block(&graph);
        add_statements(&graph, &depths, 0);
        struct loop_nest nest = loop_nest_of(&graph);
        for (size_t block = 0; block < depths.count; block++) {
            uint32_t loop = nest.innermost[block];
            ck_assert_uint_eq(loop ? nest.loops.items[loop - 1].depth : 0,
                              MIN(depths.items[block], DEEPEST_LOOP));
        }
        free(depths.items);
        loop_nest_free(&nest);
        flow_graph_free(&graph);
    }
}
END_TEST

/* One rank that computes for ten seconds, some of them in one loop. */
static const struct scenario {
    const char *kind; /* of the one finding; or NULL */
    double saving;
    double unoptimised, scalar, narrow;
    double packed_share;
    unsigned cpu_bits[2];
    bool uses_extensions;
    bool is_undecoded;
    unsigned group;
} scenarios[] = {
    {"unoptimised", 2.1, .unoptimised = 2.1},
    {NULL, .unoptimised = 1.9},
    {NULL, .unoptimised = 9, .group = GROUP_IO + 1},
    {"scalar_loop", 0, .scalar = 2.1, .packed_share = 0.24},
    {NULL, .scalar = 1.9},
    {NULL, .scalar = 5, .packed_share = 0.26},
    {NULL, .scalar = 9, .is_undecoded = true},
    {NULL, .scalar = 9, .group = GROUP_IO + 1},
    {"narrow_vectors", 1.05, .narrow = 2.1, .packed_share = 1, .cpu_bits = {256, 512}},
    {"narrow_vectors", 6, .narrow = 8, .packed_share = 1, .cpu_bits = {512, 512}},
    {NULL, .narrow = 1.9, .packed_share = 1, .cpu_bits = {512, 512}},
    {NULL, .narrow = 8, .packed_share = 1, .cpu_bits = {512, 128}},
    {NULL, .narrow = 8, .packed_share = 1, .cpu_bits = {512, 0}},
    {NULL, .narrow = 8, .packed_share = 1, .cpu_bits = {512, 512}, .uses_extensions = true},
};

START_TEST(a_finding_needs_its_evidence)
{
    const struct scenario *scenario = &scenarios[_i];
    struct profile rank = made_up_rank();
    json_object_update_new(rank.facts, json_pack("{si si}", "wall_seconds", 10, "cpu_vector_bits",
                                                 scenario->cpu_bits[0]));
    made_up_cell(&rank, "main", 0, METRIC_USER, 10e9);
    rank.cells.items->samples = 2500;
    struct model model = model_of_ranks(&rank, 1, (struct selection){0});
    loop_table_note_cpu(&model.loops, scenario->cpu_bits[1]);
    uint32_t function = catalog_function(
        &model.catalog, &(struct function){"solve", "app", .group = scenario->group, .key = 1});
    struct loop_row like = {catalog_site_like(&model.catalog, (struct site){function, "app.c", 7}),
                            .last_line = 9};
    struct loop_row *loop = loop_table_row(&model.loops, &like);
    loop->with_arithmetic = 1;
    loop->packed = scenario->packed_share;
    loop->undecoded = scenario->is_undecoded;
    loop->uses_extensions = scenario->uses_extensions;
    for (int clock = 0; clock < CLOCK_KINDS; clock++) {
        loop->scalar_seconds[clock] = scenario->scalar;
        loop->narrow_seconds[clock] = scenario->narrow;
        loop_table_code(&model.loops, function)->unoptimised_seconds[clock] = scenario->unoptimised;
    }
    finding_list findings = findings_of(&model);
    ck_assert_uint_eq(findings.count, scenario->kind != NULL);
    ARRAY_EACH (finding, findings) {
        ck_assert_str_eq(finding->kind, scenario->kind);
        ck_assert_double_eq_tol(finding->seconds, scenario->saving, 1e-4);
        ck_assert_ptr_nonnull(strstr(finding->text, "in solve"));
    }
    findings_free(&findings);
    model_free(&model);
}
END_TEST

TEST_GROUP(loops)
{
    ADD_FOR_EACH(tests, an_instruction_has_its_length_and_its_work, encodings);
    tcase_add_loop_test(tests, any_bytes_are_decoded_to_their_end, 0, 4);
    tcase_add_test(tests, a_block_is_in_a_loop_if_it_is_on_a_cycle);
    tcase_add_test(tests, the_nests_of_structured_code_are_found);
    ADD_FOR_EACH(tests, a_finding_needs_its_evidence, scenarios);
}
