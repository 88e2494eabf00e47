package app

import (
	"errors"
	"fmt"

	"github.com/accrue-data/accrue/internal/diag"
	"github.com/accrue-data/accrue/internal/project"
)

// Fault is an error with its place, if it has one.
type Fault diag.Error

// Faults takes errors apart into their places.
func Faults(errs ...error) []Fault {
	faults := []Fault{}
	for _, err := range errs {
		if joined, ok := err.(interface{ Unwrap() []error }); ok {
			faults = append(faults, Faults(joined.Unwrap()...)...)
		} else if at, ok := errors.AsType[*diag.Error](err); ok {
			fault := Fault(*at)
			fault.Source = project.Conceal(fault.Source)
			faults = append(faults, fault)
		} else if err != nil {
			faults = append(faults, Fault{Message: project.Conceal(err.Error())})
		}
	}
	return faults
}

func withHint(err error, hint string) error {
	if hint == "" {
		return err
	}
	return fmt.Errorf("%w\n%s", err, hint)
}
