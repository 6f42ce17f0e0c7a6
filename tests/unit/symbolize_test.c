#include <dlfcn.h>

#include "symbolize/demangle.h"
#include "symbolize/eh_frame.h"
#include "symbolize/elf_file.h"
#include "symbolize/symbol_table.h"
#include "tests/unit/suites.h"

/* A symbol, its full name, and its name in a table. */
static const char *const names[][3] = {
    {"plain_", "plain_", "plain_"},
    {"f.constprop.0.cold", "f", "f"},
    {"solve._omp_fn.3", "solve", "solve"},
    {"memcpy@@GLIBC_2.14", "memcpy", "memcpy"},
    {"__flow_MOD_step", "flow::step", "flow::step"},
    {"flow_mp_step_", "flow::step", "flow::step"},
    {"_QMflowPstep", "flow::step", "flow::step"},
    {"gmp_mp_add", "gmp_mp_add", "gmp_mp_add"},
    {"main.(*T).colder", "main.(*T).colder", "main.(*T).colder"},
    {"_ZN1a1fEii.isra.0", "a::f(int, int)", "a::f"},
    {"_Z3maxIiET_S0_", "max<int>(int)", "max<...>"},
    {"_ZNK1AltERKS_", "A::operator<(A const&) const", "A::operator<"},
    {"_ZN1AIN1BIiEEEclEv", "A<B<int> >::operator()()", "A<...>::operator()"},
    {"_ZN12_GLOBAL__N_11fB5cxx11Ev", "(anonymous namespace)::f[abi:cxx11]()", "f"},
    {"_ZZ4mainENKUliE_clEi", "main::{lambda(int)#1}::operator()(int) const",
     "main::{lambda#1}::operator()"},
    {"_ZN3app4work17h0123456789abcdefE", "app::work", "app::work"},
    {"_ZN1a3maxINS_1BEEESt6vectorIT_SaIS3_EERKS3_", "a::max<a::B>(a::B const&)", "a::max<...>"},
    {"_ZN29_$LT$a..B$u20$as$u20$c..D$GT$1f17h0123456789abcdefE", "<a::B as c::D>::f",
     "<a::B as c::D>::f"},
    {"_RNCINvC1a1fTRShAjj4_EE0B4_", "a::f::<(&[u8], [usize; 4])>::{closure#0}",
     "a::f::<...>::{closure#0}"},
    {"_RNvB_1a", "_RNvB_1a", "_RNvB_1a"},
    {"_RNvCs15kBYyAo9fc_7mycrate7example", "mycrate::example", "mycrate::example"},
};

START_TEST(names_are_the_programmers)
{
    assert_text(demangle(names[_i][0]), names[_i][1]);
    assert_text(shorten_name(names[_i][1]), names[_i][2]);
}
END_TEST

static const char *const indirect_functions[] = {"memcpy", "strlen", "sin", "exp"};

/* symbol_table_read() never looks at a debug file, so this holds on a machine without them. */
START_TEST(chosen_implementations_keep_the_public_name)
{
    /* This handle also reaches libc, and passes over a sanitizer's stand-ins. */
    const char *address = dlsym(dlopen("libm.so.6", RTLD_NOW), indirect_functions[_i]);
    Dl_info library;
    ck_assert(address && dladdr(address, &library));
    Elf *elf = elf_file_open(library.dli_fname);
    span_list functions = eh_frame_functions(elf);
    struct symbol_table table = symbol_table_read(elf, &functions);
    const struct symbol *symbol = symbol_table_find(&table, address - (char *)library.dli_fbase);
    ck_assert_pstr_eq(symbol ? symbol->name : NULL, indirect_functions[_i]);
}
END_TEST

START_TEST(an_address_between_spans_is_in_none)
{
    struct span items[] = {{10, 40, 1}, {20, 25, 2}, {50, 60, 3}};
    span_list spans = {items, 3, 3};
    ck_assert_uint_eq(spans_find(&spans, 22)->value, 2);
    ck_assert_uint_eq(spans_find(&spans, 30)->value, 1);
    ck_assert(!spans_find(&spans, 9) && !spans_find(&spans, 40) && !spans_find(&spans, 60));
}
END_TEST

TEST_GROUP(symbolize)
{
    ADD_FOR_EACH(tests, names_are_the_programmers, names);
    ADD_FOR_EACH(tests, chosen_implementations_keep_the_public_name, indirect_functions);
    tcase_add_test(tests, an_address_between_spans_is_in_none);
}
