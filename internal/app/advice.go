package app

import (
	"regexp"
	"strings"
)

// Faults of the machine are known by their text: DuckDB's carry no code, and many have been
// placed in a user's query or sent over a socket by the time that they are shown.
var (
	noRoom   = regexp.MustCompile(`(?i): (no space left on device|file too large|disk quota exceeded)`)
	readOnly = regexp.MustCompile(`(?i)\.accrue\b.*: (read-only file system|permission denied)`)
	noMemory = regexp.MustCompile(`Out of Memory Error|(could not allocate|failed to allocate|failed to pin) (block|data) of size`)
	damage   = regexp.MustCompile(`Corrupt (database|WAL) file|not a valid DuckDB database file|Failure while replaying WAL|` +
		`Could not read enough bytes from file .*store\.duckdb|the store's entry for .* is damaged|` + lostCommits)

	// DuckDB wraps the failure of a background write in JSON.
	wrappedWrite = regexp.MustCompile(`Async write failed .*Could not write file \\"(.*?)\\": ([^"]*)".*`)
)

// The kinds of damage that leave the store's own file whole.
const (
	damagedLog  = "Corrupt WAL file"
	lostCommits = "the store's log has lost"
)

// Message is an error as users should see it, with advice if the machine is at fault.
func Message(err error) string {
	if err == nil {
		return ""
	}
	text := wrappedWrite.ReplaceAllString(err.Error(), `Could not write file "$1": $2`)
	cause, _, _ := strings.Cut(text, "\n")
	switch {
	case noRoom.MatchString(cause):
		return cause + "\nthere is no room to write: free some disk space, then run the command again; what was stored is intact"
	case readOnly.MatchString(cause):
		return cause + "\nevery command writes to .accrue/: run it as the project's owner, in a folder that can be written"
	case noMemory.MatchString(cause): // DuckDB's own advice is to run SET, which users cannot
		return cause + "\nthe work needs more memory: raise `memory_limit` in accrue.yaml, or --memory-limit for `accrue aggregate`"
	case strings.Contains(cause, damagedLog):
		return cause + "\nthe store's log is damaged: move .accrue/store.duckdb.wal away, which keeps all but the latest changes, " +
			"or put a backup in the store's place with `accrue restore FILE`"
	case strings.Contains(cause, lostCommits):
		return cause + "\nall else is intact: to go on, remove .accrue/store.duckdb.receipts, then `accrue run` and repeat the loads and pushes " +
			"of that time; or put a backup in the store's place with `accrue restore FILE`"
	case damage.MatchString(cause):
		return cause + "\nthe store is damaged: put a backup in its place with `accrue restore FILE`, " +
			"or move .accrue/ away to start again from the sources' files and databases"
	}
	return text
}

func isDamage(err error) bool { return err != nil && damage.MatchString(err.Error()) }
