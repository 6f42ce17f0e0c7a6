// Exceptions, the loader and the allocator, racing with samples. Libraries lie in plugins/, which
// only the program's RUNPATH names.
#include <dlfcn.h>
#include <execinfo.h>
#include <iconv.h>
#include <link.h>
#include <stdexcept>
#include <string>
#include <vector>

#include "awkward.h"

namespace
{
NOINLINE void throw_from(int depth)
{
    std::string held(40, 'x');
    if (depth == 0)
        throw std::runtime_error(held);
    throw_from(depth - 1);
}

void throw_once()
{
    try {
        throw_from(8);
    } catch (const std::runtime_error &error) {
        REQUIRE(strlen(error.what()) == 40);
    }
}

void load_once(const std::string &name, double seconds)
{
    void *library = dlopen(name.c_str(), RTLD_NOW);
    REQUIRE(library);
    reinterpret_cast<void (*)(double)>(dlsym(library, "enter"))(seconds);
    REQUIRE(dlclose(library) == 0);
}

int count_module(dl_phdr_info *, size_t, void *count)
{
    SPIN(1000);
    ++*static_cast<int *>(count);
    return 0;
}

void *race(void *role)
{
    FOR_SECONDS(0.25)
    {
        void *frames[16];
        int modules = 0;
        switch (reinterpret_cast<long>(role)) {
        case 0:
            throw_once();
            break;
        case 1:
            load_once("libfirst.so", 0);
            break;
        case 2:
            load_once("libsecond.so", 0.0001);
            break;
        case 3:
            dl_iterate_phdr(count_module, &modules);
            REQUIRE(modules > 2 && backtrace(frames, 16) > 1);
            break;
        default:
            std::vector<std::string>(100, std::string(500, 'y')).clear();
        }
    }
    return nullptr;
}

void everything_at_once(char **)
{
    run_threads(6, race, nullptr);
    WORK();
}

void *load_here(void *)
{
    load_once("libfirst.so", 0);
    return nullptr;
}

void loads_from_fresh_threads(char **)
{
    for (int i = 0; i < 100; i++)
        run_threads(1, load_here, nullptr);
    WORK();
    printf("%d\n", dlerror() == nullptr);
}

void *use_all(void *)
{
    for (int i = 0; i < 100; i++) {
        void *library = dlopen(("libtls" + std::to_string(i) + ".so").c_str(), RTLD_NOW);
        REQUIRE(library);
        REQUIRE(reinterpret_cast<int (*)()>(dlsym(library, "next_number"))() == 1);
    }
    return nullptr;
}

void hundred_libraries_with_tls(char **)
{
    use_all(nullptr);
    run_threads(3, use_all, nullptr);
    WORK();
}

void own_namespace(char **)
{
    void *library = dlmopen(LM_ID_NEWLM, "libfirst.so", RTLD_NOW);
    REQUIRE(library);
    reinterpret_cast<void (*)(double)>(dlsym(library, "enter"))(0.05);
    dlclose(library);
    WORK();
}

// libc loads and unloads these by itself.
void converts_text(char **)
{
    for (int i = 0; i < 100; i++)
        for (const char *name : {"EUC-JP", "KOI8-R", "UTF-16", "CP1252"})
            iconv_close(iconv_open(name, "UTF-8"));
    WORK();
}

struct Announcer {
    ~Announcer()
    {
        puts("unwound");
    }
};

void *wait_forever(void *)
{
    Announcer announcer;
    sigset_t all = block_all();
    int number;
    sigwait(&all, &number);
    return nullptr;
}

void unwinds_cancelled_thread(char **)
{
    pthread_t thread;
    pthread_create(&thread, nullptr, wait_forever, nullptr);
    WORK();
    pthread_cancel(thread);
    pthread_join(thread, nullptr);
}
} // namespace

RUN_CASES(CASE(everything_at_once), CASE(loads_from_fresh_threads),
          CASE(hundred_libraries_with_tls), CASE(own_namespace), CASE(converts_text),
          CASE(unwinds_cancelled_thread))
