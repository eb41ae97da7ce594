// GCC on Windows may spill a 32- or 64-byte register, with a move that needs alignment, to a stack
// that is aligned to only 16 bytes (GCC bug 54412). These assembler macros turn every such move in
// the file into its unaligned form, which is as fast. The assembler's option for this is missing
// from Rtools 42, and R does not allow it in a package's flags.
#pragma once

// A check defines RIDGECV_UNALIGNED_MOVES, to try the macros on another system.
#if (defined(_WIN32) && !defined(__clang__)) || defined(RIDGECV_UNALIGNED_MOVES)

// Link-time optimisation would part the code from the macros. It shows by bringing two copies of
// them together.
asm(R"(
.ifdef .Lridgecv_unaligned_moves
.error "On Windows, ridgecv cannot be built with link-time optimisation. Remove -flto or --use-LTO."
.endif
.set .Lridgecv_unaligned_moves, 1
)");

#define RIDGECV_REPLACE(aligned, unaligned) \
  asm(".macro " #aligned " operands:vararg\n" #unaligned " \\operands\n.endm")

RIDGECV_REPLACE(vmovapd, vmovupd);
RIDGECV_REPLACE(vmovaps, vmovups);
RIDGECV_REPLACE(vmovdqa, vmovdqu);
RIDGECV_REPLACE(vmovdqa32, vmovdqu32);
RIDGECV_REPLACE(vmovdqa64, vmovdqu64);

#endif
