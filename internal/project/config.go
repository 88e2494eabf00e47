package project

import "github.com/accrue-data/accrue/internal/lang/yamldoc"

// Entry is what the named parts of accrue.yaml share. Its Errorf reports a fault at a setting.
type Entry struct {
	yamldoc.Place
	Name string
	// Err is set when a value needs an environment variable that is not set. Whatever uses the
	// entry must fail with it; the rest of the project works.
	Err error
}

func (e *Entry) entry() *Entry { return e }

// Source declares a set of raw rows and where they come from.
type Source struct {
	Entry
	Files      []string          `yaml:"files"` // globs, relative to the project
	Connection string            `yaml:"connection"`
	Table      string            `yaml:"table"`
	Query      string            `yaml:"query"`
	Key        []string          `yaml:"key"`
	Time       string            `yaml:"time"`
	Cursor     string            `yaml:"cursor"`
	Columns    map[string]string `yaml:"columns"` // pinned types
	Format     string            `yaml:"format"`
	Charset    string            `yaml:"charset"`
	DateFormat string            `yaml:"date_format"`
	Decimal    string            `yaml:"decimal"`
	Sheet      string            `yaml:"sheet"`
	Mirror     *bool             `yaml:"mirror"`
	Copy       bool              `yaml:"copy"` // a table of the cluster, though it could be read in place
	Schedule   string            `yaml:"schedule"`
}

// Connection is a database or warehouse that sources read and outputs write.
type Connection struct {
	Entry
	Type string `yaml:"type" oneof:"postgres,mysql,bigquery,redshift,athena"`
	URL  string `yaml:"url"` // for a warehouse, an endpoint in place of the usual one

	Project   string `yaml:"project"`
	Dataset   string `yaml:"dataset"`
	Database  string `yaml:"database"`
	Region    string `yaml:"region"`
	Workgroup string `yaml:"workgroup"`
	Cluster   string `yaml:"cluster"`
	Role      string `yaml:"role"`    // that Redshift reads S3 with
	Results   string `yaml:"results"` // where Athena puts the results of statements
}

// The types of connection.
const (
	Postgres = "postgres"
	MySQL    = "mysql"
	BigQuery = "bigquery"
	Redshift = "redshift"
	Athena   = "athena"
)

// Job is a list of tables that run in order.
type Job struct {
	Entry
	Schedule string   `yaml:"schedule"`
	Steps    []string `yaml:"steps"`
	Notify   []string `yaml:"notify"`
}

// Mail is how notices of failure are sent.
type Mail struct {
	Entry
	URL  string `yaml:"url"`
	From string `yaml:"from"`
}

// Engine is the database that stores the rows. An empty Type means the embedded DuckDB.
type Engine struct {
	yamldoc.Place
	Type    string `yaml:"type" oneof:"duckdb,trino"`
	URL     string `yaml:"url"`
	Catalog string `yaml:"catalog"`
	Schema  string `yaml:"schema"`
}

// Output is a further place that a table goes. One of Connection, Location and Source is set.
type Output struct {
	yamldoc.Place
	Connection string `yaml:"connection"`
	Table      string `yaml:"table"`
	Location   string `yaml:"location"`
	Format     string `yaml:"format" oneof:"parquet,avro,orc,csv,tsv"`
	Delimiter  string `yaml:"delimiter"`
	Partition  string `yaml:"partition" oneof:"daily,hourly,none"`
	By         string `yaml:"by"`
	LoadTo     string `yaml:"load_to"`
	Source     string `yaml:"source"`
}
