package bench

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	_ "github.com/trinodb/trino-go-client/trino" // the driver
)

// cluster is the clickstream on Trino: plain tables in one schema, and Accrue's project in another.
// Accrue's sources are the plain events and users.
type cluster struct {
	clickstream
	lake
	address *url.URL
	db      *sql.DB
	plain   string
	seen    map[string]bool // the queries whose rows have been counted
}

// lake is how the plain events are laid out, and whether Accrue keeps a copy of them.
type lake struct {
	name         string
	partitioning string
	copied       bool
}

func (l lake) suite() suite {
	return suite{name: l.name, apart: true, run: func(b *bench, ctx context.Context) error { return b.trino(ctx, l) }}
}

func (b *bench) trino(ctx context.Context, l lake) error {
	address, err := url.Parse(os.Getenv("ACCRUE_TRINO_URL"))
	if err != nil || address.Host == "" {
		return errors.New("set ACCRUE_TRINO_URL to a cluster that has an Iceberg catalog named ice and nothing else to do")
	}
	c := &cluster{clickstream: newClickstream(usual, b.events), lake: l, address: address, seen: map[string]bool{}}
	c.plain = fmt.Sprintf("%s_%d", strings.ReplaceAll(l.name, "-", "_"), b.events)
	if c.db, err = sql.Open("trino", address.String()+"?catalog=ice&schema="+c.plain); err != nil {
		return err
	}
	defer c.db.Close()
	f := &fixture{bench: b, dir: filepath.Join(b.work, l.name+"-"+b.events.String())}
	dir, err := f.keep("accrue", func(dir string) error { return c.prepare(ctx, project{b, dir}) })
	if err != nil {
		return err
	}
	accrue := project{b, dir}
	var read [2]int64
	counted := func(side int, run func() (time.Duration, error)) func(int) (time.Duration, error) {
		return func(int) (time.Duration, error) {
			if side == 0 {
				if err := c.appendEvents(ctx); err != nil {
					return 0, err
				}
			}
			if _, err := c.rowsRead(ctx); err != nil {
				return 0, err
			}
			took, err := run()
			rows, countErr := c.rowsRead(ctx)
			read[side] += rows / int64(b.rounds)
			b.logf("%s, %s rows read", brief(took), humanize.Comma(rows))
			return took, errors.Join(err, countErr)
		}
	}
	times, err := b.race("append", b.rounds,
		runner{"accrue", counted(0, func() (time.Duration, error) { return accrue.run(ctx) })},
		runner{"rebuild", counted(1, func() (time.Duration, error) { return c.rebuild(ctx) })})
	if err != nil {
		return err
	}
	title := fmt.Sprintf("%s, %v events: ", l.name, b.events)
	b.faster(title+"append against rebuild", times[0], times[1], 3)
	b.multiple(title+"rows read against rebuild", humanize.Comma(read[0]), humanize.Comma(read[1]), float64(read[0])/float64(read[1]), 0.05)
	return c.compare(ctx)
}

func (c *cluster) exec(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if _, err := c.db.ExecContext(ctx, statement); err != nil {
			return fmt.Errorf("%w\n%s", err, statement)
		}
	}
	return nil
}

func (c *cluster) generate(from, to size) string {
	number := func(n size) string { return "BIGINT '" + strconv.FormatInt(int64(n), 10) + "'" }
	return strings.NewReplacer("{n}", number(c.n), "{lo}", number(from), "{hi}", number(to)).Replace(clickstreamFile("trino-data"))
}

func (c *cluster) prepare(ctx context.Context, p project) error {
	err := c.exec(ctx, "CREATE SCHEMA IF NOT EXISTS "+c.plain,
		"CREATE TABLE IF NOT EXISTS events WITH (partitioning = ARRAY["+c.partitioning+"]) AS "+c.generate(0, c.n),
		"CREATE TABLE IF NOT EXISTS users AS SELECT event_id AS user_id, 'c' || CAST(event_id % 50 AS varchar) AS country,"+
			" ARRAY['free', 'pro', 'team'][event_id % 3 + 1] AS plan FROM ("+c.generate(0, c.n/50)+")")
	if err != nil {
		return err
	}
	if err := p.define(c.workload, ""); err != nil {
		return err
	}
	settings := fmt.Sprintf(`engine: {type: trino, url: "${ACCRUE_TRINO_URL}", catalog: ice, schema: %[1]s_accrue}
defaults: {refresh: incremental}
sources:
  events: {table: ice.%[1]s.events, key: [event_id], copy: %[2]t}
  users: {table: ice.%[1]s.users, key: [user_id]}
`, c.plain, c.copied)
	if err := os.WriteFile(filepath.Join(p.dir, "accrue.yaml"), []byte(settings), 0o666); err != nil {
		return err
	}
	took, err := p.run(ctx)
	p.bench.logf("first run: %s", brief(took))
	return err
}

func (c *cluster) appendEvents(ctx context.Context) error {
	var next size
	if err := c.db.QueryRowContext(ctx, "SELECT count(*) FROM events").Scan(&next); err != nil {
		return err
	}
	return c.exec(ctx, "INSERT INTO events "+c.generate(next, next+c.n/1000))
}

func (c *cluster) rebuild(ctx context.Context) (time.Duration, error) {
	for _, t := range c.tables {
		if err := c.exec(ctx, "DROP TABLE IF EXISTS "+t.name); err != nil {
			return 0, err
		}
	}
	start := time.Now()
	err := c.exec(ctx, strings.Split(clickstreamFile("trino-rebuild"), ";\n")...)
	return time.Since(start), err
}

// compare holds each of Accrue's tables to the rebuilt one. No table repeats a row.
func (c *cluster) compare(ctx context.Context) error {
	for _, t := range c.tables {
		var same bool
		err := c.db.QueryRowContext(ctx, fmt.Sprintf("SELECT (SELECT count(*) FROM %s) = (SELECT count(*) FROM %s_accrue.%[1]s)"+
			" AND NOT EXISTS (TABLE %[1]s EXCEPT TABLE %[2]s_accrue.%[1]s)", t.name, c.plain)).Scan(&same)
		if err != nil {
			return err
		} else if !same {
			return fmt.Errorf("accrue's %s differs from its query", t.name)
		}
	}
	return nil
}

// rowsRead adds up, by Trino's own statistics, the rows read by all queries since the last call.
func (c *cluster) rowsRead(ctx context.Context) (rows int64, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.address.JoinPath("v1", "query").String(), nil)
	if err != nil {
		return 0, err
	}
	if _, signsIn := c.address.User.Password(); !signsIn {
		request.URL.User = nil
	}
	request.Header.Set("X-Trino-User", c.address.User.Username())
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	var queries []struct {
		QueryID    string
		QueryStats struct{ RawInputPositions int64 }
	}
	if err := json.NewDecoder(response.Body).Decode(&queries); err != nil {
		return 0, fmt.Errorf("reading Trino's statistics (%s): %w", response.Status, err)
	}
	for _, query := range queries {
		if !c.seen[query.QueryID] {
			rows, c.seen[query.QueryID] = rows+query.QueryStats.RawInputPositions, true
		}
	}
	return rows, nil
}
