/* stand_in.h: the library that a program is linked with in place of the CUDA runtime. It is
 * compiled on first use, with the headers of the nvcc at hand. It judges nothing: it passes each
 * call on. */
#ifndef WARPLINGS_ENGINE_RUNTIME_STAND_IN_H
#define WARPLINGS_ENGINE_RUNTIME_STAND_IN_H

#include "protocol.h"

/* Sends a call, with the way to it unless it has one, and waits for the answer. */
struct stand_in_reply stand_in_ask(struct stand_in_call *call, const char *name);
void stand_in_trace(struct stand_in_call *call);

unsigned stand_in_arch(void);
uint64_t stand_in_window(void); /* maps it the first time */
struct copy_end stand_in_locate(const void *pointer, uint64_t pitch);
/* Comes before the host writes eight bytes. */
void __tsan_write8(void *at);
/* The error that has ended the device, or 0. */
uint32_t stand_in_sticky_error(void);

#endif
