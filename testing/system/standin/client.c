/* A program that knows nothing of Tephra. Its arguments are steps, done in order:
 *   <n>      solves three systems of that order, by dgesv_, dposv_ and dgels_, and checks them
 *   threads  does the next step on several threads at once
 *   fork     does the next step in a child
 *   at-exit  does the next step in an exit handler
 *   chdir    leaves the current folder
 *   forever  repeats the next step on a thread that nobody waits for
 *   loading  waits until libmagma is being loaded
 *   sleep    sleeps for as many microseconds as the next step says
 *   leave    ends the program from a new thread
 * As a module it offers `solve`. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

#include "integer.h"

void dgesv_(const Int*, const Int*, double*, const Int*, Int*, double*, const Int*, Int*);
void dposv_(const char*, const Int*, const Int*, double*, const Int*, double*, const Int*, Int*,
            size_t);
void dgels_(const char*, const Int*, const Int*, const Int*, double*, const Int*, double*,
            const Int*, double*, const Int*, Int*, size_t);

enum { kThreads = 6, kRoutines = 3 };

/* A is symmetric and dominated by its diagonal, and x(j) is j. */
static void pose(Int n, double* a, double* b) {
  for (Int i = 0; i < n; ++i) {
    b[i] = 0;
    for (Int j = 0; j < n; ++j) {
      a[j + (size_t)i * n] = (i == j ? (double)n : 0) + 1.0 / (double)(1 + i + j);
      b[i] += a[j + (size_t)i * n] * (double)j;
    }
  }
}

void solve(int order) {
  const Int n = order;
  const Int one = 1;
  const Int least_work = 2 * n;
  double* a = malloc(sizeof(double) * n * (n + 3));
  double* b = a + (size_t)n * n;
  Int* pivots = malloc(sizeof(Int) * n);
  for (int routine = 0; routine < kRoutines; ++routine) {
    Int info = 77;
    pose(n, a, b);
    if (routine == 0) dgesv_(&n, &one, a, &n, pivots, b, &n, &info);
    if (routine == 1) dposv_("L", &n, &one, a, &n, b, &n, &info, 1);
    if (routine == 2) dgels_("N", &n, &n, &one, a, &n, b, &n, b + n, &least_work, &info, 1);
    for (Int j = 0; j < n; ++j) {
      const double error = b[j] - (double)j;
      if (info == 0 && error * error < 1e-18) continue;
      printf("wrong: info = %d, x(%d) = %g\n", (int)info, (int)j, b[j]);
      break;
    }
  }
  free(pivots);
  free(a);
}

static void* solve_on_thread(void* order) {
  solve(strtol(order, NULL, 10));
  return NULL;
}

static void* solve_forever(void* order) {
  for (;;) solve_on_thread(order);
  return NULL;
}

static void* leave(void* unused) {
  (void)unused;
  exit(0);
}

static void wait_for_libmagma(void) {
  for (int is_mapped = 0; !is_mapped;) {
    FILE* maps = fopen("/proc/self/maps", "r");
    if (maps == NULL) abort();
    char line[4096];
    while (!is_mapped && fgets(line, sizeof line, maps) != NULL) {
      is_mapped = strstr(line, "/libmagma.so") != NULL;
    }
    (void)fclose(maps);
  }
}

static int order_at_exit;
static void solve_at_exit(void) { solve(order_at_exit); }

int main(int argc, char** argv) {
  for (int step = 1; step < argc; ++step) {
    if (strcmp(argv[step], "threads") == 0) {
      pthread_t threads[kThreads];
      ++step;
      for (int i = 0; i < kThreads; ++i) {
        if (pthread_create(&threads[i], NULL, solve_on_thread, argv[step]) != 0) return 1;
      }
      for (int i = 0; i < kThreads; ++i) pthread_join(threads[i], NULL);
    } else if (strcmp(argv[step], "fork") == 0) {
      int status = 1;
      ++step;
      if (fork() == 0) {
        solve(strtol(argv[step], NULL, 10));
        return 0;
      }
      if (wait(&status) < 0 || status != 0) return 1;
    } else if (strcmp(argv[step], "at-exit") == 0) {
      order_at_exit = strtol(argv[++step], NULL, 10);
      if (atexit(solve_at_exit) != 0) return 1;
    } else if (strcmp(argv[step], "forever") == 0) {
      pthread_t thread;
      if (pthread_create(&thread, NULL, solve_forever, argv[++step]) != 0) return 1;
    } else if (strcmp(argv[step], "loading") == 0) {
      wait_for_libmagma();
    } else if (strcmp(argv[step], "sleep") == 0) {
      (void)thrd_sleep(&(struct timespec){.tv_nsec = 1000 * strtol(argv[++step], NULL, 10)}, NULL);
    } else if (strcmp(argv[step], "leave") == 0) {
      pthread_t thread;
      if (pthread_create(&thread, NULL, leave, NULL) != 0) return 1;
      pthread_join(thread, NULL);
    } else if (strcmp(argv[step], "chdir") == 0) {
      if (chdir("/") != 0) return 1;
    } else {
      solve(strtol(argv[step], NULL, 10));
    }
  }
  return 0;
}
