package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/accrue-data/accrue/internal/diag"
)

// Drop deletes a leftover and its rows for good. It refuses whatever the project may still use.
func (a *App) Drop(ctx context.Context, name string) (Leftover, error) {
	if stored := a.store.Get(name); stored != nil && stored.InPlace() { // which has no rows to lose
		return Leftover{stored.Name, KindSource, 0}, errors.Join(a.store.Drop(ctx, name), a.store.Tidy(ctx))
	}
	status, err := a.Status(ctx)
	if err != nil {
		return Leftover{}, err
	}
	i := slices.IndexFunc(status.Leftovers, func(l Leftover) bool { return strings.EqualFold(l.Name, name) })
	if i < 0 {
		return Leftover{}, a.notLeftOver(name, status.Leftovers)
	}
	// A definition that cannot be read may be the one that names it.
	unreadable := func(t TableStatus) bool { return t.Error != "" }
	if len(a.project.Faults) > 0 || slices.ContainsFunc(status.Tables, unreadable) {
		return Leftover{}, fmt.Errorf("a definition cannot be read, and it may still use %s\nfix what `accrue check` reports first", name)
	}
	if err := a.store.Drop(ctx, status.Leftovers[i].Name); err != nil {
		return Leftover{}, err
	}
	if err := a.loader.Forget(ctx, name); err != nil {
		return Leftover{}, err
	}
	return status.Leftovers[i], a.store.Tidy(ctx)
}

func (a *App) notLeftOver(name string, leftovers []Leftover) error {
	if source := a.project.Source(name); source != nil {
		return source.Errorf("", "%s is still declared", source.Name).WithHint("remove it from this file, then drop it")
	}
	if table := a.project.Table(name); table != nil {
		return table.Errorf("", "%s is still defined", table.Name).WithHint("remove this definition, then drop it")
	}
	if a.store.Get(name) != nil {
		return fmt.Errorf("tables still read %s\nremove their definitions, then drop it", name)
	}
	names := make([]string, len(leftovers))
	for i, l := range leftovers {
		names[i] = l.Name
	}
	return withHint(fmt.Errorf("nothing named %q is stored", name), diag.DidYouMean(name, names))
}
