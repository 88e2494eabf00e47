// Package cli is the accrue command: its flags, its help and what it prints.
// Results go to standard output; progress and errors go to standard error.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/accrue-data/accrue/internal/app"
	"github.com/accrue-data/accrue/internal/server"
)

// The exit statuses other than success.
const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// grace is how long an interrupted command has to stop in good order. It may be blocked on a pipe,
// and the store survives an exit at any moment.
const grace = time.Second

// errReported fails a command that has already said what went wrong.
var errReported = errors.New("reported")

// Main runs the command line and returns its exit status.
func Main(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	done := make(chan int, 1)
	go func() { done <- execute(ctx, args) }()
	select {
	case status := <-done:
		if status == 0 || ctx.Err() == nil {
			return status
		}
	case <-ctx.Done():
		stop() // a second Ctrl-C kills
		wait := grace
		command, _, _ := newRoot().Find(args)
		serving := command.Name() == serveName // for which a signal is the way to stop
		if serving {
			wait += server.Grace + grace
		}
		select {
		case status := <-done:
			if serving {
				return status
			}
		case <-time.After(wait):
		}
	}
	complain("interrupted")
	return exitInterrupted
}

func execute(ctx context.Context, args []string) int {
	root := newRoot()
	root.SetArgs(args)
	understood := false
	root.PersistentPreRunE = func(command *cobra.Command, _ []string) error {
		if err := command.ValidateFlagGroups(); err != nil {
			return err
		}
		understood = true
		return enterDir(command)
	}
	command, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errReported) || ctx.Err() != nil:
	case !understood:
		complain(fmt.Sprintf("%s\nsee `%s --help`", strings.TrimSpace(err.Error()), command.CommandPath()))
		return exitUsage
	default:
		complain(app.Message(err))
	}
	return exitFailure
}

// complain writes a message to standard error. It may quote users' data, so control characters are spelt out.
func complain(message string) {
	_, _ = io.WriteString(os.Stderr, escapeLines(message, ""))
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "accrue",
		Short: "Build aggregation tables and keep them fresh",
		Long: `Accrue builds aggregation tables and keeps them fresh. Write each table's query once:
Accrue keeps the table equal to it, and does only the work that a change calls for.`,
		Example: `  accrue demo                      watch it work, in a temporary folder
  accrue init --example -C shop    start from a sample project`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().StringP(dirFlag, "C", "", "work as if started in `DIR`")
	must(root.MarkPersistentFlagDirname(dirFlag))
	root.AddCommand(
		initCommand(), demoCommand(), runCommand(), loadCommand(), queryCommand(), explainCommand(),
		verifyCommand(), checkCommand(), statusCommand(), historyCommand(), dropCommand(),
		serveCommand(), backupCommand(), restoreCommand(),
		aggregateCommand(), mappingCommand(), schemaCommand(),
	)
	return root
}

const dirFlag = "directory"

// enterDir follows -C as git and make do: the paths of files are then relative to that folder too.
func enterDir(command *cobra.Command) error {
	dir, _ := command.Flags().GetString(dirFlag)
	if dir == "" {
		return nil
	}
	if command.Name() == "init" {
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return err
		}
	}
	if err := os.Chdir(dir); err != nil {
		return fmt.Errorf("-C %s: %w", dir, errors.Unwrap(err))
	}
	return nil
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// must stops on a mistake in how the commands are declared.
func must(err error) {
	if err != nil {
		panic(err)
	}
}
