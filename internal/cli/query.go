package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/accrue-data/accrue/internal/app"
	"github.com/accrue-data/accrue/internal/result"
)

func queryCommand() *cobra.Command {
	var request app.QueryRequest
	var output string
	command := &cobra.Command{
		Use:   "query SQL",
		Short: "Run SQL over sources and tables",
		Long: `Runs one query, in DuckDB's dialect, over the sources and tables as they are stored.
The rows print as a table on a terminal, and as CSV into a pipe or a file.
INSERT INTO, TRUNCATE TABLE and DROP TABLE change a table; no SQL can change a source.`,
		Example: `  accrue query "SELECT * FROM daily_sales ORDER BY day DESC LIMIT 7"
  accrue query "FROM daily_sales" --format json
  accrue query "FROM daily_sales" --output sales.parquet
  accrue query "FROM orders WHERE date_range(context) AND filters(context)" --from 2026-01-01 --filter country=Kenya`,
		Args:              needs(1, 1, "one query, in quotes"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, args []string) (err error) {
			if request.SQL = args[0]; request.IsEdit() {
				return edit(command, request)
			}
			output = cmp.Or(output, stdoutName)
			if request.Format, err = chooseFormat(request.Format, output); err != nil {
				return err
			}
			return writeAll(command, []string{output}, nil, func(files []io.Writer) error {
				return download(command, files[0], func(ctx context.Context, s service, _ app.Progress) (io.ReadCloser, error) {
					return s.Query(ctx, request)
				})
			})
		},
	}
	command.Flags().StringVar(&request.Format, "format", "", "print the rows as `FORMAT`: table, csv, sheet, json or parquet")
	command.Flags().StringVarP(&output, "output", "o", "", "write the rows to `FILE`, in the format that its name ends in")
	command.Flags().StringVar(&request.From, "from", "", "the first `DAY` of date_range(context)")
	command.Flags().StringVar(&request.To, "to", "", "the last `DAY` of date_range(context)")
	command.Flags().StringArrayVar(&request.Filters, "filter", nil, "a `CONDITION` for filters(context) and slicers(context): SQL, or column=value")
	command.Flags().BoolVar(&request.ShowSQL, "show-sql", false, "print the query with its date ranges and filters written out, and run nothing")
	addNowFlag(command, &request.Now)
	completeFlag(command, "format", result.Formats...)
	return command
}

func edit(command *cobra.Command, request app.QueryRequest) error {
	edited, err := call(command, func(ctx context.Context, s service, _ app.Progress) (app.Edited, error) {
		return s.Edit(ctx, request)
	})
	if err == nil {
		_, err = fmt.Fprintln(command.OutOrStdout(), edited.Message)
	}
	return err
}

func chooseFormat(format, output string) (string, error) {
	toTerminal := output == stdoutName && isTerminal(os.Stdout)
	extension := strings.ToLower(strings.TrimPrefix(filepath.Ext(output), "."))
	switch {
	case format == result.Parquet && toTerminal:
		return "", errors.New("a terminal cannot show Parquet\nname a file with --output")
	case format != "":
		return format, nil
	case toTerminal:
		return result.Table, nil
	case extension == "":
		return result.CSV, nil
	case slices.Contains(result.Formats, extension):
		return extension, nil
	}
	return "", fmt.Errorf("%s does not end in .csv, .json or .parquet\nsay what to write with --format", output)
}
