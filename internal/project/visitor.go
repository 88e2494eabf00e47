package project

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/accrue-data/accrue/internal/diag"
	"github.com/accrue-data/accrue/internal/lang/visitor"
)

const visitorPrefix, viewPrefix = "tb_", "vw_"

func (p *Project) compileVisitor(t *Table) error {
	d, err := visitor.Read(t.header.Get("visitor"))
	if err != nil {
		return err
	}
	if written, _ := d.MappingFile(); written != nil { // Mapping reports any fault
		name, _ := p.mappingPath(t, written)
		p.mappings[name] = true
	}
	columns, err := d.Mapping(p.mappingReader(t), false)
	if err != nil {
		return err
	}
	c, err := d.Compile(columns)
	t.Query, t.Probes, t.View.Columns, t.View.Labels = c.Query, c.Probes, c.Columns, c.Labels
	if len(t.Key) == 0 && t.Mode != ModeAppend {
		t.Key = c.Key
	}
	return err
}

// mappingPath finds the CSV file of a mapping beside its definition, or else from the project's folder.
func (p *Project) mappingPath(t *Table, written *diag.Text) (string, error) {
	name := path.Join(path.Dir(t.File.Path), written.String())
	if _, err := os.Stat(filepath.Join(p.Dir, name)); err != nil {
		name = path.Clean(written.String())
	}
	if !filepath.IsLocal(name) || !strings.EqualFold(path.Ext(name), ".csv") {
		return "", written.Errorf(0, "mapping must be a list, or the path of a .csv file inside the project")
	}
	return name, nil
}

func (p *Project) mappingReader(t *Table) visitor.ReadFile {
	return func(written *diag.Text) (*diag.File, error) {
		name, err := p.mappingPath(t, written)
		if err != nil {
			return nil, err
		}
		file, err := p.read(name)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, written.Errorf(0, "there is no file %s", written).WithHint("give its path from this file's folder, or from the project's")
		}
		return file, err
	}
}

// visitor finds a visitor table by its name or its file's stem. Its mapping may be bad.
func (p *Project) visitor(name string) (*Table, *visitor.Definition, error) {
	var known []string
	for _, t := range p.Tables {
		if t.View == nil {
			continue
		}
		if known = append(known, t.Name); !strings.EqualFold(name, t.Name) && !strings.EqualFold(name, stem(t.File.Path)) {
			continue
		}
		if !t.header.Get("visitor").IsWritten() {
			return nil, nil, t.Err
		}
		d, err := visitor.Read(t.header.Get("visitor"))
		return t, d, err
	}
	return nil, nil, errors.New(strings.TrimSpace(fmt.Sprintf("there is no visitor table %q\n%s", name, diag.DidYouMean(name, known))))
}

// Mapping gives a visitor table's mapping, with its ${VARIABLES} as they are written.
func (p *Project) Mapping(name string) ([]visitor.Column, error) {
	t, d, err := p.visitor(name)
	if err != nil {
		return nil, err
	}
	return d.Mapping(p.mappingReader(t), true)
}

// ExportMapping gives it as a CSV file.
func (p *Project) ExportMapping(name string) ([]byte, error) {
	columns, err := p.Mapping(name)
	if err != nil {
		return nil, err
	}
	return visitor.CSV(columns), nil
}

// ImportMapping replaces a visitor table's mapping, in its definition or in the CSV file that this
// names. It gives the path of the file that it wrote, or "" if the mapping was the same. A bad
// mapping changes nothing. Load the project again to see the change.
func (p *Project) ImportMapping(name string, columns []visitor.Column) (string, error) {
	t, d, err := p.visitor(name)
	if err != nil {
		return "", err
	}
	if _, err := d.Compile(columns); err != nil {
		return "", err
	}
	if old, err := d.Mapping(p.mappingReader(t), true); err == nil && slices.Equal(visitor.Plain(old), visitor.Plain(columns)) {
		return "", nil
	}
	target, data := t.File.Path, visitor.CSV(columns)
	written, err := d.MappingFile()
	if written != nil {
		target, err = p.mappingPath(t, written)
	} else if err == nil {
		data, err = d.Rewrite(columns)
	}
	if err != nil {
		return "", err
	}
	return target, p.write(target, data)
}
