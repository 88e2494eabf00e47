package store

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
)

// receipts is a file that says how far each relation that cannot be recomputed has been committed.
// DuckDB takes some damage to its write-ahead log for a write that a crash cut short, and drops the
// commits from there on without a word. Only a record outside the log can tell the two apart.
//
// A receipt is written after its commit, so the file may lag the store but never lead it, and needs
// no fsync. Each starts a line and ends in a quote, so that one which is cut short cannot be read.
type receipts struct {
	mu       sync.Mutex
	path     string // empty if none are kept
	versions map[string]int64
	size     int // of the file
}

const (
	receiptFormat  = "\n%d %q" // a version, or 0 for a relation that is gone, and a name
	maxReceiptSize = 1 << 20   // of the file, before it is written anew
)

// KeepReceipts fails if the store lacks a commit that the file at path has a receipt for. Otherwise it
// goes on with that file. Call it before any other use, and remove the file if the store is replaced.
func (s *Store) KeepReceipts(path string) error {
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	versions := map[string]int64{}
	for line := range strings.Lines(string(text)) {
		var version int64
		var name string
		if _, err := fmt.Sscanf("\n"+line, receiptFormat, &version, &name); err == nil {
			versions[name] = version
		}
	}
	var lost []string
	for _, name := range slices.Sorted(maps.Keys(versions)) {
		switch r, version := s.Get(name), versions[name]; {
		case r == nil && version > 0:
			lost = append(lost, fmt.Sprintf("all of %s, which last changed at %s", name, moment(version)))
		case r != nil && r.Version < version:
			lost = append(lost, fmt.Sprintf("the changes to %s after %s, up to %s", r.Name, moment(r.Version), moment(version)))
		}
	}
	if lost != nil {
		return fmt.Errorf("the store's log has lost what was acknowledged: %s", strings.Join(lost, "; "))
	}
	s.receipts.path, s.receipts.versions, s.receipts.size = path, versions, len(text)
	return nil
}

func moment(version int64) string {
	return time.UnixMicro(version).UTC().Format("2006-01-02 15:04:05.000 MST")
}

// issue notes relations that have been committed. If it cannot, the file merely lags.
func (f *receipts) issue(committed []*Relation) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, r := range committed {
		data := r.Kind == Source || r.Kind == Table && (r.Recipe.Mode == "append" || r.Recipe.Mode == "upsert")
		if data && f.path != "" && f.versions[fold(r.Name)] != r.Version {
			_ = f.write(fold(r.Name), r.Version)
		}
	}
}

// revoke withdraws the receipts of relations that are about to be dropped.
func (f *receipts) revoke(names []string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, name := range names {
		if f.versions[fold(name)] > 0 {
			if err := f.write(fold(name), 0); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *receipts) write(name string, version int64) error {
	var text []byte
	flags := os.O_WRONLY | os.O_CREATE | os.O_APPEND
	if version == 0 { // this one must not lag, even if the power fails
		flags |= os.O_SYNC
	}
	if f.size > maxReceiptSize {
		flags, f.size = flags|os.O_TRUNC, 0
		for name, version := range f.versions {
			text = fmt.Appendf(text, receiptFormat, version, name)
		}
	}
	file, err := os.OpenFile(f.path, flags, 0o600)
	if err != nil {
		return err
	}
	n, err := file.Write(fmt.Appendf(text, receiptFormat, version, name))
	if f.size += n; err == nil {
		f.versions[name] = version
	}
	return cmp.Or(err, file.Close())
}
