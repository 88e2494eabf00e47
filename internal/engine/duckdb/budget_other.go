//go:build !linux

package duckdb

import (
	"math"

	"github.com/duckdb/duckdb-go/v2/mapping"
)

// account counts nothing where the linker cannot replace DuckDB's allocators. A query is then held
// only to what DuckDB counts, and answers for all of it.
type account struct{}

func openAccount(int64) account { return account{} }

func (account) stop()                                 {}
func (account) exceeded() bool                        { return false }
func (account) taken() int64                          { return math.MaxInt64 }
func (account) close()                                {}
func (account) lease(mapping.Connection) (end func()) { return func() {} }
