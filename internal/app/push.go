package app

import (
	"bytes"
	"io"

	"github.com/accrue-data/accrue/internal/ingest"
	"github.com/accrue-data/accrue/internal/push"
	"github.com/accrue-data/accrue/internal/store"
)

// HasSource reports whether a source is declared or stored.
func (a *App) HasSource(name string) bool {
	stored := a.store.Get(name)
	return a.project.Source(name) != nil || stored != nil && stored.Kind == store.Source
}

// Push loads a stream into a source, unless one was loaded under the same key. It takes no lock
// until it has the whole stream, so a slow sender holds up no one. It adds nothing to the history.
func (a *App) Push(r LoadRequest, key string, stream io.Reader) (push.Receipt, error) {
	source, _, err := a.destination(r)
	if err != nil {
		return push.Receipt{}, err
	}
	head, err := io.ReadAll(io.LimitReader(stream, push.Small+1))
	if err != nil {
		return push.Receipt{}, err
	}
	var body io.ReadSeeker = bytes.NewReader(head)
	if len(head) > push.Small {
		file, err := a.home.receive(io.MultiReader(body, stream))
		if err != nil {
			return push.Receipt{}, err
		}
		defer file.Close()
		body = file
	}
	return a.pushes.Push(push.Request{
		Source: source, Key: key, Body: body, Load: ingest.Request{Replace: r.Replace, Delete: r.Delete, Options: r.options()},
	})
}
