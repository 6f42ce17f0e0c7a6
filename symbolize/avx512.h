/* Capstone 4 and 5 refuse many of AVX-512's instructions, and misjudge the length of others. But
 * that encoding is regular: the length, the width and the kind of work are in fixed fields. */
#pragma once

#include "symbolize/instructions.h"

/* Each returns false for bytes of another encoding. The instructions on mask registers are VEX. */
bool avx512_read_evex(const unsigned char *bytes, size_t size, struct instruction *out);
bool avx512_read_vex(const unsigned char *bytes, size_t size, struct instruction *out);
