package duckdb

// DuckDB is one object file, within which --wrap does not reach. Of two definitions the linker
// takes the first, and Go's objects come before any library.

// #cgo CFLAGS: -fexceptions
// #cgo LDFLAGS: -Wl,--allow-multiple-definition -Wl,--wrap=malloc -Wl,--wrap=calloc -Wl,--wrap=realloc -Wl,--wrap=free
// #include "budget_linux.h"
import "C"

import (
	"runtime"

	"github.com/duckdb/duckdb-go/v2/mapping"
)

// account is the side of a Budget that DuckDB's allocators see.
type account struct{ c *C.budget }

func openAccount(limit int64) account { return account{C.budget_open(C.int64_t(limit))} }

func (a account) stop()          { C.budget_stop(a.c) }
func (a account) exceeded() bool { return bool(C.budget_exceeded(a.c)) }
func (a account) taken() int64   { return int64(C.budget_taken(a.c)) }
func (a account) close()         { C.budget_close(a.c) }

// lease charges the calling goroutine, on whose thread DuckDB plans, and the connection's tasks.
func (a account) lease(handle mapping.Connection) (end func()) {
	runtime.LockOSThread()
	lease := C.lease_begin(a.c, handle.Ptr)
	return func() {
		C.lease_end(lease)
		runtime.UnlockOSThread()
	}
}
