package project

import (
	"cmp"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // a zone must mean the same on a machine that has no zone files

	"github.com/accrue-data/accrue/internal/diag"
	"github.com/accrue-data/accrue/internal/lang"
	"github.com/accrue-data/accrue/internal/lang/yamldoc"
)

var memorySize = regexp.MustCompile(`(?i)^\d+(\.\d+)? ?[KMGT]i?B$`)

// writtenConfig is the top level of accrue.yaml.
type writtenConfig struct {
	yamldoc.Place
	Timezone    string                  `yaml:"timezone"`
	MemoryLimit string                  `yaml:"memory_limit"`
	Engine      Engine                  `yaml:"engine"`
	Vars        map[string]yamldoc.Node `yaml:"vars"`
	Defaults    yamldoc.Node            `yaml:"defaults"`
	Sources     yamldoc.Node            `yaml:"sources"`
	Connections yamldoc.Node            `yaml:"connections"`
	Jobs        yamldoc.Node            `yaml:"jobs"`
	Mail        yamldoc.Node            `yaml:"mail"`
}

func (p *Project) configure(file *diag.File) error {
	root, err := yamldoc.Parse(file, 0, len(file.Text))
	if err != nil {
		return err
	}
	var config writtenConfig
	if err := root.Decode(&config); err != nil {
		return err
	}
	p.Timezone, p.MemoryLimit = cmp.Or(config.Timezone, "UTC"), config.MemoryLimit
	p.Engine, p.vars = config.Engine, config.Vars
	if p.Location, err = time.LoadLocation(p.Timezone); err != nil || p.Timezone == "Local" {
		return config.Errorf("timezone", "unknown time zone %q", p.Timezone).WithHint("use an IANA name, such as UTC or Europe/Paris")
	}
	if p.MemoryLimit != "" && !memorySize.MatchString(p.MemoryLimit) {
		return config.Errorf("memory_limit", "%q is not a size", p.MemoryLimit).WithHint("write it as in 500MB or 4GB")
	}
	if p.Sources, err = readEntries[Source](config.Sources); err != nil {
		return err
	}
	if p.Connections, err = readEntries[Connection](config.Connections); err != nil {
		return err
	}
	if p.Jobs, err = readEntries[Job](config.Jobs); err != nil {
		return err
	}
	return cmp.Or(decodeLeniently(config.Mail, &p.Mail, &p.Mail.Err), p.readDefaults(config.Defaults), p.checkSources())
}

// decodeLeniently stores the fault of an unset variable in unset, and returns any other.
func decodeLeniently(n yamldoc.Node, target any, unset *error) error {
	err := n.Decode(target)
	if _, ok := errors.AsType[*yamldoc.UnsetError](err); ok {
		*unset = err
		return nil
	}
	return err
}

func readEntries[T any, P interface {
	*T
	entry() *Entry
}](section yamldoc.Node) (map[string]P, error) {
	nodes, err := section.Entries()
	if err != nil {
		return nil, err
	}
	entries, folded := map[string]P{}, map[string]string{}
	for _, n := range nodes {
		name, value := n.Name(), P(new(T))
		if strings.TrimSpace(name) == "" || lang.Reserved(name) {
			return nil, n.NameErrorf("a name cannot be empty or start with __accrue_")
		}
		if other, ok := folded[strings.ToLower(name)]; ok {
			return nil, n.NameErrorf("%q and %q differ in case alone", other, name).WithHint("rename one of them")
		}
		if err := decodeLeniently(n, value, &value.entry().Err); err != nil {
			return nil, err
		}
		value.entry().Name = name
		entries[name], folded[strings.ToLower(name)] = value, name
	}
	return entries, nil
}

func (p *Project) readDefaults(n yamldoc.Node) (err error) {
	written := writtenSettings{Mode: ModeReplace, Refresh: RefreshAuto, Active: true}
	if err := decodeLeniently(n, &written, &p.defaultsErr); err != nil || p.defaultsErr != nil {
		return err
	}
	p.defaults, err = written.resolve()
	return err
}

func (p *Project) checkSources() error {
	for _, name := range slices.Sorted(maps.Keys(p.Sources)) {
		switch s := p.Sources[name]; {
		case s.Err != nil:
		case s.Connection != "" && len(s.Files) > 0:
			return s.Errorf("connection", "%s has both files and a connection", name).WithHint("make it two sources")
		case s.Table != "" && s.Query != "":
			return s.Errorf("query", "%s has both a table and a query", name).WithHint("keep one of them")
		case s.Connection == "" && s.Table != "" && len(s.Files) == 0 && p.Engine.Type == "trino": // a table of the cluster
		case (s.Connection == "") != (s.Table+s.Query == ""):
			return s.Errorf("table", "%s needs both connection and table, or neither", name).WithHint("a query can take the place of the table")
		case s.Connection != "" && p.Connections[s.Connection] == nil:
			return s.Errorf("connection", "there is no connection %q", s.Connection).WithHint("%s",
				cmp.Or(diag.DidYouMean(s.Connection, slices.Collect(maps.Keys(p.Connections))), "declare it under connections"))
		}
	}
	return nil
}
