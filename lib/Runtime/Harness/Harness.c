//===- Harness.c - Runs linked code in a process of its own -------*- C -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// This program is built once for each architecture. The code that it runs has
// been linked already, so a run costs no more than starting a process.
//
//===----------------------------------------------------------------------===//

#include "Job.h"

#include <err.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

// The parent finds these in the symbol table. The C library's own symbols would
// not do: they name the functions that choose an implementation.
void *tosaic_memcpy(void *to, const void *from, size_t size) {
  return memcpy(to, from, size);
}
void *tosaic_memmove(void *to, const void *from, size_t size) {
  return memmove(to, from, size);
}
void *tosaic_memset(void *to, int byte, size_t size) {
  return memset(to, byte, size);
}

long tosaic_syscall(long number, long first, long second) {
  return syscall(number, first, second);
}

int main(int argc, char **argv) {
  if (argc != 2)
    errx(EXIT_FAILURE, "expected the descriptor of a job");
  // Code that hangs must not outlive its parent, nor code that faults leave a
  // core file.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});

  int file = atoi(argv[1]);
  struct stat info;
  if (fstat(file, &info) != 0)
    err(EXIT_FAILURE, "cannot open the job");
  struct Job *job = (struct Job *)TOSAIC_JOB_ADDRESS;
  if (mmap(job, info.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) !=
      job)
    err(EXIT_FAILURE, "cannot map the job");
  // The parent may have died before the request above.
  if (getppid() != job->parent)
    return EXIT_FAILURE;

  const struct PageRange *ranges = (const struct PageRange *)job->ranges;
  for (uint64_t i = 0; i != job->numRanges; ++i)
    if (mprotect((void *)ranges[i].address, ranges[i].size,
                 (int)ranges[i].protection) != 0)
      err(EXIT_FAILURE, "cannot protect the job");

  job->status = ((int32_t (*)(void **))job->function)((void **)job->arguments);
  return EXIT_SUCCESS;
}
