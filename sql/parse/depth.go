package parse

/*
#include <stdlib.h>
#include "depth.h"
*/
import "C"

import (
	"runtime"
	"strings"
	"syscall"
	"unsafe"

	"github.com/pganalyze/pg_query_go/v6/parser"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// The library recurses over a tree without checking its stack, and no look at the
// tokens can tell how deep their tree is. So the depth is never predicted. A long
// text is parsed on a stack that the deepest tree of its length cannot fill, and
// the tree that results is measured before anything else reads it.
const (
	// maxDepth bounds a tree's depth in messages. An operator takes two, and a subquery about six.
	maxDepth = 12_000
	// shortText is the length up to which any tree fits any thread's stack, and is within maxDepth.
	shortText = 1000

	// baseStack serves the right-nested forms, which the grammar's own stack stops at 10,000
	// levels, and the encoding of a tree within maxDepth.
	baseStack = 32 << 20
	// stackPerByte serves the left-nested forms, such as 1+1+1, which take two bytes or more for
	// a level. A level takes under 200 bytes of stack. Pages are only used as they are reached.
	stackPerByte = 512

	// The grammar shares one subtree among the columns of SET (a, b) = …, and the library copies it
	// for each. These bound the tree's size as JSON, which could otherwise be exponential.
	baseTreeSize    = 256 << 20
	treeSizePerByte = 200
)

// parseBounded returns the protobuf of a script's tree, which is no deeper than maxDepth.
func parseBounded(sql string) ([]byte, error) {
	mayNestUpdates := strings.Count(FoldIdentifier(sql), "update") > 1
	if len(sql) <= shortText && !mayNestUpdates {
		return parser.ParseToProtobuf(sql)
	}
	if mayNestUpdates && nestsAssignments(sql) {
		return nil, errTooLarge()
	}
	text := C.CString(sql)
	defer C.free(unsafe.Pointer(text))
	job := C.ParseJob{
		sql:        text,
		stack_size: C.size_t(baseStack + stackPerByte*len(sql)),
		max_depth:  maxDepth,
		max_size:   C.size_t(baseTreeSize + treeSizePerByte*len(sql)),
	}
	failure := runJob(&job)
	defer C.free_parse_job(&job)
	switch {
	case failure != 0:
		return nil, pgerr.New(pgerr.OutOfMemory, "could not start the parser: %v", failure)
	case job.outcome == C.TOO_DEEP:
		return nil, pgerr.New(pgerr.StatementTooComplex, "stack depth limit exceeded").Detail("The statement is nested too deeply.")
	case job.outcome == C.TOO_LARGE:
		return nil, errTooLarge()
	case job.result.error != nil:
		return nil, &parser.Error{Message: C.GoString(job.result.error.message), Cursorpos: int(job.result.error.cursorpos)}
	}
	return append([]byte(nil), unsafe.Slice((*byte)(unsafe.Pointer(job.result.data)), job.result.len)...), nil
}

func errTooLarge() error {
	return pgerr.New(pgerr.StatementTooComplex, "statement is too large to parse")
}

// runJob ends the thread on which the library gave up midway, which frees all that it held there.
func runJob(job *C.ParseJob) syscall.Errno {
	done := make(chan C.int)
	go func() {
		runtime.LockOSThread()
		failure := C.run_parse_job(job)
		if job.outcome != C.TOO_LARGE {
			runtime.UnlockOSThread()
		}
		done <- failure
	}()
	return syscall.Errno(<-done)
}
