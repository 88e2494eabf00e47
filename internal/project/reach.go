package project

import (
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
)

// CheckReach refuses a project that reads or writes a local path that before did not, unless the
// path is in one of the project's own folders for data.
func (p *Project) CheckReach(before *Project) error {
	known := before.localPaths()
	for name, errorf := range p.localPaths() {
		folder, _, _ := strings.Cut(filepath.ToSlash(filepath.Clean(name)), "/")
		inside := filepath.IsLocal(name) && !strings.Contains(name, "..") && !strings.ContainsAny(folder, `*?[{\:~`) &&
			!strings.HasPrefix(folder, ".") && !strings.EqualFold(folder, ConfigFile) && definitionFiles[strings.ToLower(folder)] == nil
		if known[name] == nil && !inside {
			return errorf(fmt.Sprintf("over HTTP, %q cannot be named: it is not in a folder of the project, such as data/", name))
		}
	}
	return nil
}

// localPaths gives the files of sources and the folders of outputs, each with a way to report a fault there.
func (p *Project) localPaths() map[string]func(string) error {
	paths := map[string]func(string) error{}
	for _, s := range p.Sources {
		for _, pattern := range s.Files {
			paths[pattern] = func(message string) error { return s.Errorf("files", "%s", message) }
		}
	}
	outputs := slices.Clone(p.defaults.Outputs)
	for _, t := range p.Tables {
		outputs = append(outputs, t.Outputs...)
	}
	for _, o := range outputs {
		if u, err := url.Parse(o.Location); o.Location != "" && (err != nil || u.Host == "" || u.Scheme == "" || u.Scheme == "file") {
			paths[o.Location] = func(message string) error { return o.Errorf("location", "%s", message) }
		}
	}
	return paths
}
