package app

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"

	"github.com/accrue-data/accrue/internal/diag"
	"github.com/accrue-data/accrue/internal/project"
)

// ErrChanged refuses to write over an edit that the writer has not seen.
var ErrChanged = errors.New("someone else has changed the file since you opened it")

// editing makes a comparison of revisions and the write that follows it one step.
var editing sync.Mutex

// Document is a definition file, whole and in parts. Passwords in accrue.yaml are masked.
type Document struct {
	Path     string          `json:"path"`
	Text     string          `json:"text"`
	Revision string          `json:"revision,omitempty" doc:"Of the saved file"`
	Settings json.RawMessage `json:"settings" doc:"An object: the header, or the whole of a YAML file, as written"`
	Body     string          `json:"body" doc:"The SQL or script after the header"`
	BodyLine int             `json:"body_line" doc:"The line of the text on which the body starts"`
	Errors   []Fault         `json:"errors" doc:"Why the settings cannot be read"`
}

func document(f *diag.File) Document {
	parts, err := project.Split(f)
	line := strings.Count(strings.TrimSuffix(f.Text, parts.Body), "\n") + 1
	return Document{Path: f.Path, Text: f.Text, Settings: parts.Settings, Body: parts.Body, BodyLine: line, Errors: Faults(err)}
}

// ReadFile gives a definition file as it is saved.
func (a *App) ReadFile(path string) (Document, error) {
	f, err := a.project.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Document{}, fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	} else if err != nil {
		return Document{}, err
	}
	if path == project.ConfigFile {
		f.Text = project.Conceal(f.Text)
	}
	d := document(f)
	sum := sha256.Sum256([]byte(d.Text)) // of the masked text, so that it is no help in guessing a password
	d.Revision = hex.EncodeToString(sum[:12])
	return d, nil
}

// unchanged checks that a file has a revision, or for "" that there is no such file.
func (a *App) unchanged(path, revision string) error {
	saved, err := a.ReadFile(path)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case saved.Revision != revision:
		return fmt.Errorf("%s: %w", path, ErrChanged)
	}
	return nil
}

// Amendment asks for a change to unsaved text.
type Amendment struct {
	Draft
	Settings json.RawMessage `json:"settings,omitempty" doc:"A JSON merge patch (RFC 7396): null removes a setting, and a list is replaced whole"`
	Body     *string         `json:"body,omitempty" doc:"Takes the place of the SQL or script"`
}

// Amend changes the settings or the body of a text and keeps its comments. It saves nothing.
func Amend(r Amendment) (Document, error) {
	f := r.file()
	if r.Settings != nil || r.Body != nil {
		text, err := project.Amend(f, r.Settings, r.Body)
		if err != nil {
			return Document{}, err
		}
		f.Text = text
	}
	return document(f), nil
}

// SaveRequest asks for a definition file to be created or replaced.
type SaveRequest struct {
	Draft
	Revision string `json:"revision,omitempty" doc:"Of the file that was edited; leave it out to create one"`
	Confirm  bool   `json:"confirm,omitempty" doc:"Save even though stored rows would be lost"`
}

// Saved is a file after a save, and what is wrong with it.
type Saved struct {
	File   Document `json:"file"`
	Review Review   `json:"review"`
}

// SaveFile writes a definition file. A table's may have errors, but accrue.yaml must load.
func (a *App) SaveFile(ctx context.Context, r SaveRequest) (Saved, error) {
	editing.Lock()
	defer editing.Unlock()
	if err := a.unchanged(r.Path, r.Revision); err != nil {
		return Saved{}, err
	}
	draft, f, err := a.drafted(r.Draft)
	if err != nil {
		return Saved{}, err
	}
	review := draft.review(ctx, r.Path, a)
	if len(review.Losses) > 0 && !r.Confirm {
		return Saved{}, &LossError{review.Losses}
	}
	if err := a.project.WriteFile(f); err != nil {
		return Saved{}, err
	}
	saved, err := a.ReadFile(r.Path)
	return Saved{saved, review}, err
}

// DeleteFile removes a definition file. Its table's rows stay, as a leftover.
func (a *App) DeleteFile(path, revision string) error {
	editing.Lock()
	defer editing.Unlock()
	if err := a.unchanged(path, revision); err != nil {
		return err
	}
	return a.project.RemoveFile(path)
}
