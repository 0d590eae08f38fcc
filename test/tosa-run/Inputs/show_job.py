#!/usr/bin/env python3
"""Stands in for QEMU, and prints where each buffer of a job lies. See Job.h."""

import mmap
import struct
import sys

ADDRESS = 0x10_0000_0000
memory = mmap.mmap(int(sys.argv[-1]), 0)


def read_words(address, size):
    return struct.unpack_from(f"<{size // 8}Q", memory, address - ADDRESS)


_, arguments, table, count = read_words(ADDRESS, 32)
words = read_words(table, 24 * count)
ranges = list(zip(words[::3], words[1::3], words[2::3], strict=True))
guards = [(start, start + size) for start, size, access in ranges if access == 0]
# The code comes first, and holds the addresses of the weights.
pointers = read_words(*ranges[0][:2]) + read_words(arguments, 64)
for (_, start), (end, _) in zip(guards, guards[1:], strict=False):
    for pointer in {pointer for pointer in pointers if start <= pointer < end}:
        print(f"{pointer - start} from a guard, {end - pointer} to the next")
