package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/accrue-data/accrue/internal/app"
	"github.com/accrue-data/accrue/internal/atomicfile"
	"github.com/accrue-data/accrue/internal/diag"
)

func backupCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy the stored rows to a file",
		Long: `Writes every source and table, as of one moment, to a file; a server carries on meanwhile.
The definitions are not in it: keep them in version control.`,
		Example: "  accrue backup /var/backups/shop.accrue",
		Args:    needs(1, 1, "the file to write"),
		RunE: func(command *cobra.Command, args []string) error {
			home, _ := os.Stat(".accrue")
			if folder, err := os.Stat(filepath.Dir(args[0])); err == nil && os.SameFile(folder, home) {
				return errors.New("a backup cannot go in .accrue, which holds the store itself")
			}
			return atomicfile.Write(args[0], func(w io.Writer) error {
				return download(command, w, func(ctx context.Context, s service, _ app.Progress) (io.ReadCloser, error) {
					return s.Backup(ctx)
				})
			})
		},
	}
}

const restoreName = "restore"

func restoreCommand() *cobra.Command {
	return &cobra.Command{
		Use:   restoreName + " FILE",
		Short: "Replace the stored rows with a backup",
		Long: `Checks a file that "accrue backup" wrote, then puts it in the place of the store.
What was stored before is kept as a backup in .accrue/, until the next restore.
It also replaces a store that is too damaged to open.`,
		Example: "  accrue restore /var/backups/shop.accrue",
		Args:    needs(1, 1, "the file to restore"),
		RunE: func(command *cobra.Command, args []string) error {
			backup, err := os.Open(args[0])
			if err != nil {
				return err
			}
			defer backup.Close()
			restored, err := call(command, func(ctx context.Context, s service, _ app.Progress) (app.Restored, error) {
				return s.Restore(ctx, backup)
			})
			if err != nil {
				return err
			}
			previous := "to undo this: " + commandLine(restoreName, restored.Previous)
			if restored.Damaged {
				previous = "the damaged store is now in " + restored.Previous
			}
			_, err = fmt.Fprintf(command.OutOrStdout(), "restored %s and %s\n%s\n",
				diag.Count(restored.Sources, "source"), diag.Count(restored.Tables, "table"), previous)
			return err
		},
	}
}
