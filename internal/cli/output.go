package cli

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/accrue-data/accrue/internal/app"
	"github.com/accrue-data/accrue/internal/atomicfile"
)

const stdoutName = "-"

// writeAll opens each path as atomicfile.Write does, and then writes. No file is replaced unless all could be written.
func writeAll(command *cobra.Command, paths []string, opened []io.Writer, write func([]io.Writer) error) error {
	if len(paths) == 0 {
		return write(opened)
	}
	rest := func(w io.Writer) error { return writeAll(command, paths[1:], append(opened, w), write) }
	if paths[0] == stdoutName || isStdout(paths[0]) {
		return rest(command.OutOrStdout())
	}
	return atomicfile.Write(paths[0], rest)
}

// isStdout reports whether a path, such as /dev/stdout, names the file that is already open as that.
func isStdout(path string) bool {
	named, err := os.Stat(path)
	if err != nil {
		return false
	}
	stdout, err := os.Stdout.Stat()
	return err == nil && os.SameFile(named, stdout)
}

// interruptible is a reader that Ctrl-C stops.
type interruptible struct {
	ctx context.Context
	io.Reader
}

func (r interruptible) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.Reader.Read(p)
}

// download copies the stream that an operation gives.
func download(command *cobra.Command, w io.Writer, operation func(context.Context, service, app.Progress) (io.ReadCloser, error)) error {
	stream, err := call(command, operation)
	if stream == nil {
		return err
	}
	if err == nil {
		_, err = io.Copy(w, interruptible{command.Context(), stream})
	}
	return errors.Join(err, stream.Close())
}
