/* Speeds up the CRC-32 that a zip archive needs, which otherwise costs more than writing it. */
#ifndef HR_CHECKSUM_H
#define HR_CHECKSUM_H

#include <stddef.h>
#include <stdint.h>

#include "math/backend.h"

enum { HR_FOLDED_BYTES = 64 };

/* Shrinks the start of `data` to HR_FOLDED_BYTES that leave the same remainder: their CRC,
 * continued from 0xFFFFFFFF, equals that of the start, continued from `crc`. Returns the length of
 * the start, which is 0 if the CPU has no carry-less multiplication. */
size_t hr_fold_crc32(const unsigned char *data, size_t size, uint32_t crc, hr_backend backend,
                     unsigned char *folded);

#endif
