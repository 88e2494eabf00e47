package cli

import (
	"fmt"

	"github.com/spf13/cobra"
)

const unlimited = -1

var noArguments = needs(0, 0, "no arguments")

// needs checks the number of arguments, and says in words what they should be.
func needs(least, most int, what string) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) < least || most != unlimited && len(args) > most {
			return fmt.Errorf("%s takes %s", command.Name(), what)
		}
		return nil
	}
}
