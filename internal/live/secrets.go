package live

import (
	"cmp"
	"io"
	"log/slog"
	"slices"
	"strings"

	"github.com/accrue-data/accrue/internal/app"
	"github.com/accrue-data/accrue/internal/history"
	"github.com/accrue-data/accrue/internal/project"
)

// learnSecrets takes in those of an App's definitions. A secret that they no longer name stays one:
// the history, or a definition that is kept running, may still quote it.
func (p *Project) learnSecrets(a *app.App) {
	// A shorter one is as likely to be an ordinary word. In a URL it is masked all the same.
	const shortest = 6
	secrets := slices.DeleteFunc(slices.Concat(*p.secrets.Load(), a.Project().Secrets()), func(s string) bool { return len(s) < shortest })
	// One that holds another goes first, or the rest of it would show.
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	secrets = slices.Compact(secrets)
	p.secrets.Store(&secrets)
}

// Redact masks the project's secrets and the server's tokens in a text.
func (p *Project) Redact(text string) string {
	if text == "" {
		return ""
	}
	for _, secret := range *p.secrets.Load() {
		text = strings.ReplaceAll(text, secret, project.Mask)
	}
	return project.Conceal(text)
}

// RedactRun masks the secrets in a run's errors.
func (p *Project) RedactRun(run history.Run) history.Run {
	for i := range run.Sources {
		run.Sources[i].Error = p.Redact(run.Sources[i].Error)
	}
	for i := range run.Tables {
		run.Tables[i].Error, run.Tables[i].Reason = p.Redact(run.Tables[i].Error), p.Redact(run.Tables[i].Reason)
	}
	for i := range run.Outputs {
		run.Outputs[i].Error = p.Redact(run.Outputs[i].Error)
	}
	for i := range run.Errors {
		run.Errors[i] = p.Redact(run.Errors[i])
	}
	return run
}

// logTo gives a logger that masks secrets.
func (p *Project) logTo(w io.Writer) *slog.Logger {
	return slog.New(slog.NewTextHandler(w, &slog.HandlerOptions{ReplaceAttr: func(_ []string, attr slog.Attr) slog.Attr {
		if attr.Value.Kind() == slog.KindString {
			attr.Value = slog.StringValue(p.Redact(attr.Value.String()))
		}
		return attr
	}}))
}
