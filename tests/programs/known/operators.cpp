// Allocates 1 MB with each form of operator new, and gives it back before the next.
#include <new>

// clang declares these only on request.
void operator delete(void *, std::size_t) noexcept;
void operator delete[](void *, std::size_t) noexcept;
void operator delete(void *, std::size_t, std::align_val_t) noexcept;
void operator delete[](void *, std::size_t, std::align_val_t) noexcept;

static void *volatile block;

extern "C" __attribute__((noinline)) void use_operators()
{
    const std::size_t size = 1000000;
    const std::align_val_t wide{64};
    operator delete(block = operator new(size));
    operator delete[](block = operator new[](size));
    operator delete(block = operator new(size), size);
    operator delete[](block = operator new[](size), size);
    operator delete(block = operator new(size, std::nothrow), std::nothrow);
    operator delete[](block = operator new[](size, std::nothrow), std::nothrow);
    operator delete(block = operator new(size, wide), wide);
    operator delete[](block = operator new[](size, wide), size, wide);
    operator delete(block = operator new(size, wide, std::nothrow), size, wide);
    operator delete[](block = operator new[](size, wide, std::nothrow), wide, std::nothrow);
    block = nullptr;
}

int main()
{
    use_operators();
}
