package duckdb

import "context"

// Detach closes the store's file, whole and with no log, so that another can be attached.
func (e *Engine) Detach(ctx context.Context) error {
	_, err := e.db.Run(context.WithoutCancel(ctx), "DETACH "+attached)
	return err
}
