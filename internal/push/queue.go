// Package push loads the rows that arrive over HTTP. Requests that wait at the same time share
// a commit, and one that is sent again under the same key is loaded once.
package push

import (
	"bytes"
	"context"
	"io"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/accrue-data/accrue/internal/ingest"
	"github.com/accrue-data/accrue/internal/project"
	"github.com/accrue-data/accrue/internal/store"
)

// Small is the size of the largest body that is held in memory, and so may share a commit.
const Small = 1 << 20

// A commit takes in waiting requests up to this size.
const groupBytes = 16 << 20

// Among many senders, a commit waits for more to share it: up to so many times as long as the last one took.
const (
	lingerFactor  = 3
	longestLinger = 250 * time.Millisecond
)

// Request is a body that has been received in full.
type Request struct {
	Source *project.Source
	Key    string // the Idempotency-Key, if any
	Body   io.ReadSeeker
	Load   ingest.Request // how to read it and what to do with it; it names no files
}

// Receipt says that a request's rows are on disk.
type Receipt struct {
	Source   string    `json:"source"`
	Received time.Time `json:"received"`
	Repeated bool      `json:"-"` // nothing was loaded this time
}

// Queues holds the waiting requests of each source. It is safe for concurrent use.
type Queues struct {
	loader *ingest.Loader
	store  *store.Store

	mu     sync.Mutex
	queues map[string]*queue
}

// New returns the queues of a store.
func New(loader *ingest.Loader, st *store.Store) *Queues {
	return &Queues{loader: loader, store: st, queues: map[string]*queue{}}
}

type queue struct {
	waiting []*entry // guarded by Queues.mu, as is busy
	busy    bool
	arrived chan struct{} // signals a new request
	keys    *keys         // only the goroutine that drains the queue uses them
}

type entry struct {
	Request
	lines   []byte // the rows as JSON Lines, if they may share a commit
	receipt Receipt
	err     error
	done    chan struct{}
}

// Push loads a request, all or nothing. It cannot be cancelled, since others may share its commit.
func (qs *Queues) Push(r Request) (Receipt, error) {
	e := &entry{Request: r, lines: shareable(r), done: make(chan struct{})}
	name := strings.ToLower(r.Source.Name)
	qs.mu.Lock()
	q := qs.queues[name]
	if q == nil {
		q = &queue{keys: readKeys(name, qs.store.Note), arrived: make(chan struct{}, 1)}
		qs.queues[name] = q
	}
	if q.waiting = append(q.waiting, e); !q.busy {
		q.busy = true
		go qs.drain(q)
	}
	qs.mu.Unlock()
	select {
	case q.arrived <- struct{}{}:
	default:
	}
	<-e.done
	return e.receipt, e.err
}

func (qs *Queues) drain(q *queue) {
	for group := qs.take(q); len(group) > 0; group = qs.take(q) {
		start := time.Now()
		qs.commit(q, slices.DeleteFunc(slices.Clone(group), func(e *entry) bool {
			received, repeated := q.keys.find(e.Key)
			if repeated {
				e.receipt = Receipt{e.Source.Name, received, true}
			}
			return repeated
		}))
		behind, _ := qs.backlog(q)
		for _, e := range group {
			close(e.done)
		}
		qs.gather(q, behind+len(group), min(lingerFactor*time.Since(start), longestLinger))
	}
}

// backlog counts the waiting requests, and reports whether another could share their commit.
func (qs *Queues) backlog(q *queue) (waiting int, room bool) {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	size := 0
	for _, e := range q.waiting {
		if size += len(e.lines); e.lines == nil || size > groupBytes {
			return len(q.waiting), false
		}
	}
	return len(q.waiting), true
}

// gather lets the senders that were just answered join those that wait. Much of a commit's cost is
// fixed, so commits that followed each other at once would take a whole core from the refreshes.
func (qs *Queues) gather(q *queue, senders int, linger time.Duration) {
	for deadline := time.After(linger); ; {
		if waiting, room := qs.backlog(q); waiting >= senders || !room {
			return
		}
		select {
		case <-q.arrived:
		case <-deadline:
			return
		}
	}
}

// take gives the requests at the head of the queue that can share a commit.
func (qs *Queues) take(q *queue) []*entry {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	n, size, keys := 0, 0, map[string]bool{}
	for _, e := range q.waiting {
		first := q.waiting[0]
		// Each request brings its own description of a source that is not declared.
		if n > 0 && (first.lines == nil || e.lines == nil || !reflect.DeepEqual(e.Source, first.Source) || keys[e.Key] || size > groupBytes) {
			break
		}
		n, size, keys[e.Key] = n+1, size+len(e.lines), e.Key != ""
	}
	group := slices.Clone(q.waiting[:n])
	q.waiting, q.busy = slices.Delete(q.waiting, 0, n), n > 0
	return group
}

// commit loads a group. If that fails it loads each half, so that in the end a bad request
// fails alone, with an error that names its own lines.
func (qs *Queues) commit(q *queue, group []*entry) {
	if len(group) == 0 {
		return
	}
	first, now := group[0], time.Now().UTC().Truncate(time.Microsecond)
	load := first.Load
	load.Files, load.Stdin, load.StdinName = []string{"-"}, first.Body, "the request"
	var keys []string
	var bodies []io.Reader
	for _, e := range group {
		keys, bodies = append(keys, e.Key), append(bodies, bytes.NewReader(e.lines))
	}
	if len(group) > 1 {
		load.Stdin = io.MultiReader(bodies...)
	}
	var committed func()
	load.Notes, committed = q.keys.add(keys, now)
	_, err := qs.loader.Load(context.Background(), first.Source, load)
	if err == nil {
		committed()
	} else if len(group) > 1 {
		qs.commit(q, group[:len(group)/2])
		qs.commit(q, group[len(group)/2:])
		return
	}
	for _, e := range group {
		e.receipt, e.err = Receipt{Source: e.Source.Name, Received: now}, err
	}
}
