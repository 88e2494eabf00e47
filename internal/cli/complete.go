package cli

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/accrue-data/accrue/internal/app"
	"github.com/accrue-data/accrue/internal/project"
)

var (
	completeTables           = completeFrom(tableNames)
	completeSources          = completeFrom(sourceNames)
	completeSourcesAndTables = completeFrom(sourceNames, tableNames)
	completeLeftovers        = completeFrom(leftoverNames)
)

// completeFrom offers those names in the lists that are not yet on the command line.
func completeFrom(lists ...func(context.Context, *project.Project) []string) cobra.CompletionFunc {
	return func(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if enterDir(command) != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		p, err := project.Load(".")
		if err != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		var names []string
		for _, list := range lists {
			names = append(names, list(command.Context(), p)...)
		}
		slices.Sort(names)
		return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
			return !strings.HasPrefix(name, typed) || slices.Contains(args, name)
		}), cobra.ShellCompDirectiveNoFileComp
	}
}

// first completes only the first argument.
func first(complete cobra.CompletionFunc) cobra.CompletionFunc {
	return func(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return complete(command, args, typed)
	}
}

// thenFiles completes the first argument, and leaves the others to the shell.
func thenFiles(complete cobra.CompletionFunc) cobra.CompletionFunc {
	return func(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveDefault
		}
		return complete(command, args, typed)
	}
}

func completeFlag(command *cobra.Command, flag string, values ...string) {
	must(command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
}

func tableNames(_ context.Context, p *project.Project) (names []string) {
	for _, t := range p.Tables {
		names = append(names, t.Name)
	}
	return names
}

func sourceNames(ctx context.Context, p *project.Project) []string {
	names, status := slices.Collect(maps.Keys(p.Sources)), statusIfFree(ctx)
	for _, s := range status.Sources {
		names = append(names, s.Name)
	}
	for _, l := range status.Leftovers {
		if l.Kind == app.KindSource {
			names = append(names, l.Name)
		}
	}
	return names
}

func leftoverNames(ctx context.Context, _ *project.Project) (names []string) {
	for _, l := range statusIfFree(ctx).Leftovers {
		names = append(names, l.Name)
	}
	return names
}

// statusIfFree is empty while the project is busy: a shell must not hang on the Tab key.
func statusIfFree(ctx context.Context) app.Status {
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	s, err := connect(ctx, app.Open, giveUp)
	if err != nil {
		return app.Status{}
	}
	defer s.Close()
	status, _ := s.Status(ctx)
	return status
}
