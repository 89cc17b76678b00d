#ifdef __APPLE__
#define _XOPEN_SOURCE 600 // for ucontext.h
#define _DARWIN_C_SOURCE
#endif

#include <errno.h>
#include <setjmp.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include "depth.h"

PgQueryParseResult pg_query_parse(const char *sql);
PgQueryProtobufParseResult pg_query_parse_protobuf(const char *sql);
void pg_query_free_parse_result(PgQueryParseResult result);
void pg_query_free_protobuf_parse_result(PgQueryProtobufParseResult result);

// Where PostgreSQL's errors go. One that finds no handler here ends the process.
extern __thread sigjmp_buf *PG_exception_stack;

// measure checks a tree in JSON, which has an object wherever protobuf has a message.
static ParseOutcome measure(const ParseJob *job, const char *json) {
	size_t depth = 0;
	const char *c = json;
	for (; *c != '\0'; c++) {
		if (*c == '"') {
			for (c++; *c != '"' && *c != '\0'; c++) {
				c += *c == '\\';
			}
			if (*c == '\0') {
				break;
			}
		} else if (*c == '}') {
			depth--;
		} else if (*c == '{' && ++depth > job->max_depth) {
			return TOO_DEEP;
		}
	}
	return (size_t)(c - json) > job->max_size ? TOO_LARGE : PARSED;
}

// parse measures the tree as JSON first. That takes linear time, while the
// protobuf of a deep tree takes quadratic time and could not be refused quickly.
static void parse(ParseJob *job) {
	PgQueryParseResult json = pg_query_parse(job->sql);
	job->outcome = json.parse_tree == NULL ? TOO_LARGE : measure(job, json.parse_tree);
	pg_query_free_parse_result(json);
	if (job->outcome == PARSED) {
		job->result = pg_query_parse_protobuf(job->sql);
	}
}

// makecontext passes no pointers, so the job comes in this.
static __thread ParseJob *current_job;

static void parse_current_job(void) {
	// The library handles the grammar's errors, but not that of an output past 1 GB.
	sigjmp_buf handler;
	if (sigsetjmp(handler, 0) == 0) {
		PG_exception_stack = &handler;
		parse(current_job);
	} else {
		current_job->outcome = TOO_LARGE;
	}
	PG_exception_stack = NULL;
}

static int run_on_stack(ParseJob *job, void *stack, size_t size) {
	ucontext_t caller, parser;
	if (getcontext(&parser) != 0) {
		return errno;
	}
	parser.uc_stack.ss_sp = stack;
	parser.uc_stack.ss_size = size;
	parser.uc_link = &caller;
	makecontext(&parser, parse_current_job, 0);
	current_job = job;
	return swapcontext(&caller, &parser) == 0 ? 0 : errno;
}

int run_parse_job(ParseJob *job) {
	size_t page = sysconf(_SC_PAGESIZE);
	size_t size = (job->stack_size / page + 2) * page;
	void *stack = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON | MAP_NORESERVE, -1, 0);
	if (stack == MAP_FAILED) {
		return errno;
	}
#ifdef MADV_NOHUGEPAGE
	madvise(stack, size, MADV_NOHUGEPAGE); // or its first use would clear 2 MB
#endif
	int failure = mprotect(stack, page, PROT_NONE) == 0 ? run_on_stack(job, stack, size) : errno;
	munmap(stack, size);
	return failure;
}

void free_parse_job(ParseJob *job) { pg_query_free_protobuf_parse_result(job->result); }
