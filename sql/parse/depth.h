#include <stddef.h>

// These repeat pg_query.h, which is not on this package's include path.
typedef struct {
	char *message;
	char *funcname;
	char *filename;
	int lineno;
	int cursorpos;
	char *context;
} PgQueryError;

typedef struct {
	char *parse_tree;
	char *stderr_buffer;
	PgQueryError *error;
} PgQueryParseResult;

typedef struct {
	size_t len;
	char *data;
	char *stderr_buffer;
	PgQueryError *error;
} PgQueryProtobufParseResult;

typedef enum { PARSED, TOO_DEEP, TOO_LARGE } ParseOutcome;

typedef struct {
	const char *sql;
	size_t stack_size;
	size_t max_depth;
	size_t max_size;

	ParseOutcome outcome;
	// With PARSED, this has the tree or the syntax error.
	PgQueryProtobufParseResult result;
} ParseJob;

// run_parse_job parses on a stack of its own. It returns zero, or an errno if it could not start.
// After TOO_LARGE the library may be unfit for use on this thread.
int run_parse_job(ParseJob *job);
void free_parse_job(ParseJob *job);
