#include "launcher/watch/generated/decoder/decoder.h"

__attribute__((visibility("default"))) frame_decoder prun_stack_heights;

stack_heights prun_stack_heights(const unsigned char *bytes, uint64_t address, size_t size)
{
    instruction_list code = {0};
    instructions_decode(&code, EM_X86_64, bytes, address, size);
    stack_heights heights = stack_heights_of(&code);
    free(code.items);
    return heights;
}
