package project

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/accrue-data/accrue/internal/atomicfile"
	"github.com/accrue-data/accrue/internal/diag"
)

const maxFileSize = 1 << 20

var newlines = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// read gives a file of the project as UTF-8 with \n line ends. The file is not nil even on error.
func (p *Project) read(name string) (*diag.File, error) {
	if p.draft != nil && p.draft.Path == name {
		return p.draft, nil
	}
	f, path := &diag.File{Path: name}, filepath.Join(p.Dir, name)
	info, err := os.Stat(path)
	if err != nil {
		return f, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxFileSize {
		return f, &diag.Error{Path: name, Message: fmt.Sprintf("not a text file of at most %d MB", maxFileSize>>20)}
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return f, err
	}
	if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
		return f, &diag.Error{Path: name, Message: err.Error()}
	}
	f.Text = newlines.Replace(string(data))
	for at, r := range f.Text {
		if r == 0 || r == utf8.RuneError && !strings.HasPrefix(f.Text[at:], string(utf8.RuneError)) {
			return f, f.Errorf(at, "the file is not UTF-8 text").WithHint("save it as UTF-8")
		}
	}
	return f, nil
}

// write replaces a file of the project in one step, so that a reader never sees half of it.
func (p *Project) write(name string, data []byte) error {
	return atomicfile.Write(filepath.Join(p.Dir, name), func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// list gives the files under a folder of the project in name order, without hidden ones.
func (p *Project) list(folder string) []string {
	var names []string
	_ = fs.WalkDir(os.DirFS(p.Dir), folder, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			if !os.IsNotExist(err) {
				p.Faults = append(p.Faults, err)
			}
		case strings.HasPrefix(entry.Name(), "."):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir():
			names = append(names, name)
		}
		return nil
	})
	if p.draft != nil && strings.HasPrefix(p.draft.Path, folder+"/") && !slices.Contains(names, p.draft.Path) {
		names = append(names, p.draft.Path)
	}
	return names
}
