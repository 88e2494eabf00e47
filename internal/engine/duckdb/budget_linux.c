// DuckDB counts only the memory of its buffer pool, and has no hook for the rest. So this file
// stands in for its allocators at link time, and refuses a query what it cannot afford.
//
// Only a thread that is working for a budgeted query is ever counted or refused. Any other pays
// one load of a thread-local pointer, so a refresh or a commit cannot fail for a query's sake.

#include "budget_linux.h"

#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

// CXX gives a function the name that it has in C++. Those of DuckDB are weak, since cgo also links
// this package alone. The tests fail if a new DuckDB no longer calls one that is defined here.
#define CXX(name) __asm__(name)
#define DUCKDB(name) __asm__(name) __attribute__((weak))

void throw_bad_alloc(void) DUCKDB("_ZSt17__throw_bad_allocv");
int uncaught_exceptions(void) DUCKDB("_ZSt19uncaught_exceptionsv");
void flush_allocators(void) DUCKDB("_ZN6duckdb9Allocator8FlushAllEv");
void *je_malloc(size_t size) DUCKDB("duckdb_je_malloc");
void *je_realloc(void *p, size_t size) DUCKDB("duckdb_je_realloc");
void je_free(void *p) DUCKDB("duckdb_je_free");

enum {
	STEP = 1 << 20,    // a thread settles with its budget each time that it has asked for so much
	BLOCK = 256 << 10, // the size of the buffer pool's blocks
	FAIR_SHARE = 8,    // a query within this fraction of its limit does not answer for the others
	LARGE = 64 << 20,  // after a query that took more, free memory goes back to the system
};

struct budget {
	int64_t limit;
	_Atomic int64_t values, blocks; // bytes held
	atomic_bool exceeded, stopped, large;
	atomic_int holders;
};

// A lease puts a connection's work on a budget.
struct lease {
	budget *budget;
	void *context; // the connection's duckdb::ClientContext
	lease *next;
};

static pthread_mutex_t leasing = PTHREAD_MUTEX_INITIALIZER;
static lease *_Atomic leases;
static _Atomic int64_t all_values;

static __thread struct {
	budget *budget;
	void *owner;          // the lease or the task that put the thread on the budget
	int64_t asked, grown; // since it last settled
	bool warned;
} thread;

budget *budget_open(int64_t limit) {
	budget *b = calloc(1, sizeof *b);
	if (!b) abort(); // as cgo's own malloc does
	b->limit = limit;
	b->holders = 1;
	return b;
}

void budget_stop(budget *b) { b->stopped = true; }
bool budget_exceeded(budget *b) { return b->exceeded; }
int64_t budget_taken(budget *b) { return b->values + b->blocks; }

static void release(budget *b) {
	if (--b->holders == 0) {
		all_values -= b->values;
		free(b);
	}
}

void budget_close(budget *b) {
	if (b->large) flush_allocators();
	release(b);
}

// settle books what the thread has taken, and reports whether its query can afford some more.
static bool settle(int64_t more) {
	budget *b = thread.budget;
	int64_t own = (b->values += thread.grown) + more, all = (all_values += thread.grown) + more;
	thread.asked = thread.grown = 0;
	if (own + b->blocks > LARGE) b->large = true;
	return own <= b->limit && (all <= b->limit || own <= b->limit / FAIR_SHARE);
}

static void enter(budget *b, void *owner) {
	if (thread.budget) return;
	b->holders++;
	thread.budget = b;
	thread.owner = owner;
	thread.warned = false;
}

static void leave(void *owner) {
	budget *b = thread.budget;
	if (!b || thread.owner != owner) return;
	settle(0);
	thread.budget = NULL;
	release(b);
}

// refused decides on a request of a thread that is on a budget.
//
// An exception that leaves a destructor ends the process. So nothing is refused while one unwinds,
// and a small request only if the thread has gone on for a whole step after it should have ended.
static bool refused(size_t request) {
	int64_t size = request < INT64_MAX / 4 ? request : INT64_MAX / 4;
	if ((thread.asked += size) < STEP) return false;
	bool affordable = settle(size), warned = thread.warned;
	if (!affordable) thread.budget->exceeded = true;
	thread.warned = !affordable || thread.budget->stopped;
	if (!thread.warned || (size < STEP && !warned) || uncaught_exceptions()) return false;
	thread.warned = false;
	return true;
}

// Who works for whom.

lease *lease_begin(budget *b, void *connection) {
	lease *l = malloc(sizeof *l);
	if (!l) abort();
	pthread_mutex_lock(&leasing);
	*l = (lease){b, *(void **)connection, leases}; // the context is a duckdb::Connection's first member
	leases = l;
	pthread_mutex_unlock(&leasing);
	enter(b, l);
	return l;
}

void lease_end(lease *l) {
	leave(l);
	pthread_mutex_lock(&leasing);
	lease *first = leases, **link = &first;
	while (*link != l) link = &(*link)->next;
	*link = l->next;
	leases = first;
	pthread_mutex_unlock(&leasing);
	free(l);
}

// A duckdb::TaskNotifier lives as long as one of DuckDB's threads runs a task of a connection. C++
// gives its constructor and destructor two names each: DuckDB calls one, and the other stays the original.
void construct_notifier(void *notifier, void *context) DUCKDB("_ZN6duckdb12TaskNotifierC2ENS_12optional_ptrINS_13ClientContextELb1EEE");
void destroy_notifier(void *notifier) DUCKDB("_ZN6duckdb12TaskNotifierD2Ev");
void task_starts(void *notifier, void *context) CXX("_ZN6duckdb12TaskNotifierC1ENS_12optional_ptrINS_13ClientContextELb1EEE");
void task_stops(void *notifier) CXX("_ZN6duckdb12TaskNotifierD1Ev");

void task_starts(void *notifier, void *context) {
	construct_notifier(notifier, context);
	if (!leases) return;
	pthread_mutex_lock(&leasing);
	for (lease *l = leases; l; l = l->next) {
		if (l->context == context) enter(l->budget, notifier);
	}
	pthread_mutex_unlock(&leasing);
}

void task_stops(void *notifier) {
	leave(notifier);
	destroy_notifier(notifier);
}

// duckdb::Allocator, which holds vectors, texts and blocks. It turns NULL into the query's error.

void *default_allocate(void *state, size_t size) CXX("_ZN6duckdb9Allocator15DefaultAllocateEPNS_20PrivateAllocatorDataEm");
void *default_reallocate(void *state, void *p, size_t old, size_t size) CXX("_ZN6duckdb9Allocator17DefaultReallocateEPNS_20PrivateAllocatorDataEPhmm");
void default_free(void *state, void *p, size_t size) CXX("_ZN6duckdb9Allocator11DefaultFreeEPNS_20PrivateAllocatorDataEPhm");

// book keeps blocks apart, and none is refused: a scan fills the shared cache with them.
static void book(size_t size, int sign) {
	if (size == BLOCK) {
		thread.budget->blocks += sign * BLOCK;
	} else {
		thread.grown += sign * (int64_t)size;
	}
}

void *default_allocate(void *state, size_t size) {
	if (!thread.budget) return je_malloc(size);
	void *p = size != BLOCK && refused(size) ? NULL : je_malloc(size);
	if (p) book(size, +1);
	return p;
}

void *default_reallocate(void *state, void *p, size_t old, size_t size) {
	if (!thread.budget) return je_realloc(p, size);
	p = size > old && refused(size - old) ? NULL : je_realloc(p, size);
	if (p) book(old, -1), book(size, +1);
	return p;
}

void default_free(void *state, void *p, size_t size) {
	if (thread.budget) book(size, -1);
	je_free(p);
}

// The C++ library builds its other forms of new and delete on these two.

void *operator_new(size_t size) CXX("_Znwm");
void operator_delete(void *p) CXX("_ZdlPv");

void *operator_new(size_t size) {
	void *p = thread.budget && refused(size) ? NULL : malloc(size ? size : 1);
	if (!p) throw_bad_alloc();
	return p;
}

void operator_delete(void *p) { free(p); }

// Not every caller of malloc can take a refusal, so its memory is only counted. A query that passes
// its limit in this way is interrupted.

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *p, size_t size);
void __real_free(void *p);

static void *counted(void *p, int64_t old) {
	if (thread.budget && p && (thread.grown += (int64_t)malloc_usable_size(p) - old) > 2 * STEP && !settle(0)) {
		thread.budget->exceeded = true;
	}
	return p;
}

void *__wrap_malloc(size_t size) { return counted(__real_malloc(size), 0); }
void *__wrap_calloc(size_t count, size_t size) { return counted(__real_calloc(count, size), 0); }

void *__wrap_realloc(void *p, size_t size) {
	size_t old = thread.budget ? malloc_usable_size(p) : 0;
	return counted(__real_realloc(p, size), old);
}

void __wrap_free(void *p) {
	if (thread.budget) thread.grown -= malloc_usable_size(p);
	__real_free(p);
}
