// A C++ plugin for a C program: its exceptions must stay with libgcc.
#include <stdexcept>

extern "C" int next_number()
{
    int caught = 0;
    for (int i = 0; i < 20000; i++)
        try {
            throw std::runtime_error("expected");
        } catch (const std::exception &) {
            caught++;
        }
    return caught == 20000;
}
