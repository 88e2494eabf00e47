package trino

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	driver "github.com/trinodb/trino-go-client/trino"

	"github.com/accrue-data/accrue/internal/engine"
)

// refusal is Trino's own answer that a statement failed.
type refusal struct{ *driver.ErrTrino }

func (r refusal) Error() string {
	if strings.HasPrefix(r.Message, "Iceberg snapshot ID does not exist") {
		return "Trino: " + r.Message + "\nif a source's table has lost it, `accrue run` reads that table anew"
	}
	return "Trino: " + r.Message
}

func (r refusal) Is(target error) bool {
	return target == engine.ErrUnavailable && (r.ErrorType == "EXTERNAL" || slices.Contains(lostNode, r.ErrorName))
}

var lostNode = []string{
	"REMOTE_HOST_GONE", "REMOTE_TASK_ERROR", "REMOTE_TASK_MISMATCH", "TOO_MANY_REQUESTS_FAILED", "PAGE_TRANSPORT_ERROR",
	"PAGE_TRANSPORT_TIMEOUT", "NO_NODES_AVAILABLE", "SERVER_SHUTTING_DOWN", "SERVER_STARTING_UP",
}

// unavailable makes an error match engine.ErrUnavailable.
type unavailable struct{ error }

func (unavailable) Is(target error) bool { return target == engine.ErrUnavailable }

func explain(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	if cause, ok := errors.AsType[*driver.ErrTrino](err); ok {
		return refusal{cause}
	}
	if failed, ok := errors.AsType[*driver.ErrQueryFailed](err); ok && failed.StatusCode == 0 {
		return unavailable{fmt.Errorf("cannot reach Trino: %w\ncheck the url under engine in accrue.yaml", failed.Reason)}
	} else if ok {
		return unavailable{fmt.Errorf("the Trino server answered with status %d: %w\ncheck the url, and the credentials in it, under engine in accrue.yaml", failed.StatusCode, failed.Reason)}
	}
	return err
}

// refused reports whether a statement failed with one of Trino's named errors.
func refused(err error, names ...string) bool {
	r, ok := errors.AsType[refusal](err)
	return ok && slices.Contains(names, r.ErrorName)
}
