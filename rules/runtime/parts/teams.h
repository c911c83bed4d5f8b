/*===-- The host's threads, which share large jobs ------------------------===*/

/* By their symbols, since <sched.h> would bring names such as `time` along, and
 * a build with only OpenACC has no <omp.h>. */
#ifdef __cplusplus
extern "C" {
#endif
int rowmap_yield(void) ROWMAP_SYMBOL(__USER_LABEL_PREFIX__, "sched_yield");
#if defined(ROWMAP_LIBGOMP) && !defined(_OPENMP)
void rowmap_gomp_parallel(void (*work)(void *), void *job, unsigned threads,
                          unsigned flags) __asm__("GOMP_parallel");
int rowmap_max_threads(void) __asm__("omp_get_max_threads");
int rowmap_in_parallel(void) __asm__("omp_in_parallel");
#endif
#ifdef __cplusplus
}
#endif

#define ROWMAP_PRAGMA(...) _Pragma(#__VA_ARGS__)
#ifdef _OPENMP
#define ROWMAP_TEAM(...) ROWMAP_PRAGMA(omp __VA_ARGS__)
#define rowmap_max_threads omp_get_max_threads
#define rowmap_in_parallel omp_in_parallel
#else
#define ROWMAP_TEAM(...)
#ifndef ROWMAP_LIBGOMP
#define rowmap_max_threads() 1
#define rowmap_in_parallel() 0
#endif
#endif

/** How many threads should work through `size` bytes. */
ROWMAP_FN int rowmap_threads(rowmap_int size) {
  if (size <= ROWMAP_SERIAL || rowmap_in_parallel())
    return 1;
  return (int)rowmap_min(rowmap_max_threads(), ROWMAP_THREADS);
}

/** Calls `work` in up to so many threads, of which this one is the first. GCC's
 *  OpenACC has the threads of its OpenMP. */
ROWMAP_FN void rowmap_in_team(void (*work)(void *), void *job, int threads) {
  if (threads == 1) {
    work(job);
    return;
  }
#if defined(ROWMAP_LIBGOMP) && !defined(_OPENMP)
  rowmap_gomp_parallel(work, job, (unsigned)threads, 0);
#else
  ROWMAP_TEAM(parallel num_threads(threads))
  work(job);
#endif
}

/** Does the iterations [first, end) of a loop. */
typedef rowmap_int rowmap_body(const void *job, rowmap_int first,
                               rowmap_int end);

typedef struct {
  rowmap_body *body;
  const void *job;
  rowmap_int count, results[ROWMAP_THREADS];
  int parts, next;
} rowmap_loop;

ROWMAP_FN void rowmap_work_on_loop(void *job) {
  rowmap_loop *loop = (rowmap_loop *)job;
  int k;
  while ((k = __atomic_fetch_add(&loop->next, 1, __ATOMIC_RELAXED)) <
         loop->parts)
    loop->results[k] = loop->body(loop->job, loop->count * k / loop->parts,
                                  loop->count * (k + 1) / loop->parts);
}

/** Runs a loop over `count` items of `size` bytes, in as many parts as
 *  rowmap_threads says. Returns the greatest of the parts' results, or 0. */
ROWMAP_FN rowmap_int rowmap_share(rowmap_body *body, const void *job,
                                  rowmap_int count, rowmap_int size) {
  rowmap_loop loop;
  rowmap_int greatest = 0;
  int k;
  loop.body = body;
  loop.job = job;
  loop.count = count;
  loop.parts = rowmap_threads(count * size);
  loop.next = 0;
  rowmap_in_team(rowmap_work_on_loop, &loop, loop.parts);
  for (k = 0; k < loop.parts; ++k)
    greatest = rowmap_max(greatest, loop.results[k]);
  return greatest;
}

/** Waits a moment for another thread, which may need this one's processor.
 *  `turns` counts the calls in one wait. */
ROWMAP_FN void rowmap_pause(int *turns) {
  const int patience = 256;
  if (*turns < patience)
    ++*turns;
  else
    rowmap_yield();
}

ROWMAP_FN rowmap_int rowmap_compare_part(const void *job, rowmap_int first,
                                         rowmap_int end) {
  const char *const *sides = (const char *const *)job;
  return __builtin_memcmp(sides[0] + first, sides[1] + first,
                          (size_t)(end - first)) != 0;
}

ROWMAP_FN int rowmap_differ(const void *a, const void *b, rowmap_int size) {
  const char *sides[2];
  sides[0] = (const char *)a;
  sides[1] = (const char *)b;
  return rowmap_share(rowmap_compare_part, (const void *)sides, size, 1) != 0;
}
