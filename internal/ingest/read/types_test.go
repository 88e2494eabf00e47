package read_test

import (
	"strings"
	"testing"

	"github.com/accrue-data/accrue/internal/ingest/read"
)

// values is a file of one column, a.
func values(cells ...string) []string {
	return csvFile("a\n\"" + strings.Join(cells, "\"\n\"") + "\"\n")
}

// late is a file whose last value comes after any sample.
func late(usual, last string) []string {
	return csvFile("a\n" + strings.Repeat(usual+"\n", 5000) + last + "\n")
}

func pin(typ string) read.Target { return read.Target{Pins: map[string]string{"a": typ}} }

func TestNumbers(t *testing.T) {
	const bigint, decimal = "SELECT 1::BIGINT a", "SELECT 1.25::DECIMAL(18,2) a"
	run(t, []example{
		{name: "late fraction", files: late("1", "0.25"), want: "a DECIMAL(18,2); 5001 rows; 0.25"},
		{name: "late code", files: late("420", "00420"), want: "a VARCHAR; 5001 rows; 00420"},
		{name: "many late words", files: csvFile("a\n" + strings.Repeat("1\n", 50_000) + strings.Repeat("x\n", 500)), fails: []string{"a.csv:50002:1"}},
		{name: "one surprise after another", files: csvFile("a,b,c\n" + strings.Repeat("1,,1\n", 3000) + strings.Repeat("1.5,,1\n", 3000) +
			strings.Repeat("1,x,1\n", 3000) + strings.Repeat("1.25,,1\n", 3000) + "1,,0.5\n"), want: "a DECIMAL(18,2), b VARCHAR, c DECIMAL(18,1); 12001 rows; 1.00|∅|0.5"},
		{name: "late first value", files: csvFile("a,b\n" + strings.Repeat(",x\n", 5000) + "7,x\n"), want: "a BIGINT, b VARCHAR; 5001 rows; 7|x"},
		{name: "late evidence", files: late(`"1,200"`, `"1,5"`), want: "a DECIMAL(18,3); 5001 rows; 1.500"},
		{name: "late word", files: late("1", "oops"), fails: []string{"a.csv:5002:1", `column "a"`, `"oops"`, "columns: {a: VARCHAR}"}},
		{name: "row of totals", files: values("1", "2", "3", "Total"), fails: []string{"a.csv:5:1"}},
		{name: "numbers among words", files: values("12", "12a"), want: "a VARCHAR; 12; 12a"},
		{name: "dollars", files: values("$1200.50", "-$1,300.00", "$-2", " $ 5 ", "7"), want: "a DECIMAL(18,2); 1200.50; -1300.00; -2.00; 5.00; 7.00"},
		{name: "euros", files: values("1.200,50\u00a0€", "-3,00€"), want: "a DECIMAL(18,2); 1200.50; -3.00"},
		{name: "negatives", files: values("1,200.50 ", "(1,017.00)", "17.25-", "−3", " (.5)"), want: "a DECIMAL(18,2); 1200.50; -1017.00; -17.25; -3.00; -0.50"},
		{name: "accounts", files: values(" $ (17.00)", "($2.50)", " $-   ", " $4.00 "), want: "a DECIMAL(18,2); -17.00; -2.50; 0.00; 4.00"},
		{name: "negative euros", files: values("1.200,50- €", "(3,00 €)", "−1,00\u00a0€"), want: "a DECIMAL(18,2); -1200.50; -3.00; -1.00"},
		{name: "late negative", files: late("1", "(17)"), want: "a BIGINT; 5001 rows; -17"},
		{name: "negative in a later file", files: values("(17)"), stored: decimal, want: "a DECIMAL(18,2); -17.00"},
		{name: "doubtful negative", files: values("(1,200)"), fails: []string{"a.csv:2:1", "decimal"}},
		{name: "two minuses", files: values("(-17)"), stored: decimal, fails: []string{"a.csv:2:1"}},
		{name: "negative in another currency", files: values("$1", "(€1)"), want: "a VARCHAR; $1; (€1)"},
		{name: "footnotes", files: values("(1)", "(2)"), want: "a VARCHAR; (1); (2)"},
		{name: "keys keep their dashes", files: values("12", "12-"), target: read.Target{Key: []string{"a"}}, want: "a VARCHAR; 12; 12-"},
		{name: "two currencies", files: late("$1", "€1"), want: "a VARCHAR; 5001 rows; €1"},
		{name: "signs that are no amounts", files: values("$", "$$", "1$2"), want: "a VARCHAR; $; $$; 1$2"},
		{name: "doubtful amount", files: values("$1,200"), fails: []string{"a.csv:2:1", "decimal"}},
		{name: "19 digits", files: values("9223372036854775807", "-9223372036854775808"), want: "a BIGINT; 9223372036854775807; -9223372036854775808"},
		{name: "20 digits", files: values("12345678901234567890", "12345678901234567891"), want: "a DECIMAL(38,0); 12345678901234567890; 12345678901234567891"},
		{name: "40 digits", files: values(strings.Repeat("7", 40)), want: "a VARCHAR; " + strings.Repeat("7", 40)},
		{name: "not what a cast takes", files: values("0x10", "1_000"), want: "a VARCHAR; 0x10; 1_000"},
		{name: "phones", files: values("+4930123456", "612 345 678"), want: "a VARCHAR; +4930123456; 612 345 678"},
		{name: "floats", files: values("1e-3", "2", "NaN"), want: "a DOUBLE; 0.001; 2.0; nan"},
		{name: "float written out", files: values("0.30000000000000004"), want: "a DOUBLE; 0.30000000000000004"},
		{name: "more than a float holds", files: values("1.123456789012345678"), want: "a DECIMAL(38,18); 1.123456789012345678"},
		{name: "missing values", files: values(" 1 ", "NULL", `\N`, "-.5"), want: "a DECIMAL(18,1); 1.0; ∅; ∅; -0.5"},

		{name: "comma or thousands", files: values("7", "1,200"), fails: []string{"a.csv:3:1", "`decimal`"}},
		{name: "point or thousands", files: csvFile("a;b\n1.200;x\n"), stored: decimal, fails: []string{"a.csv:2:1", "`decimal`"}},
		{name: "decimal decides", files: values("1,200"), options: read.Options{Decimal: "."}, want: "a BIGINT; 1200"},
		{name: "another column decides", files: csvFile("a;b\n1.200;0,5\n"), want: "a BIGINT, b DECIMAL(18,1); 1200|0.5"},
		{name: "against decimal", files: values("1.5"), stored: decimal, options: read.Options{Decimal: ","}, fails: []string{"a.csv:2:1", "`decimal`"}},

		{name: "fits the stored type", files: values("5.0", "6"), stored: "SELECT 1 a", want: "a INTEGER; 5; 6"},
		{name: "outgrows INTEGER", files: values("3000000000"), stored: "SELECT 1 a", want: "a BIGINT; 3000000000"},
		{name: "fraction in a later file", files: values("0.25"), stored: bigint, want: "a DECIMAL(38,2); 0.25"},
		{name: "longer fraction", files: values("0.125"), stored: decimal, want: "a DECIMAL(38,3); 0.125"},
		{name: "fraction after long ids", files: values("0.5"), stored: "SELECT 1::DECIMAL(38,0) a", want: "a DECIMAL(38,1); 0.5"},
		{name: "code in a later file", files: values("00420"), stored: bigint, want: "a VARCHAR; 00420"},
		{name: "float in a later file", files: values("1e-30"), stored: decimal, want: "a DOUBLE; 1e-30"},
		{name: "float would round stored ids", files: values("1e-30"), stored: "SELECT 9007199254740993 a", fails: []string{"a.csv:2:1", "BIGINT"}},
		{name: "float would round a new id", files: values("9007199254740993"), stored: "SELECT 1::DOUBLE a", fails: []string{"a.csv:2:1", "DOUBLE"}},
		{name: "fits FLOAT", files: values("0.25"), stored: "SELECT 1::FLOAT a", want: "a FLOAT; 0.25"},
		{name: "outgrows FLOAT", files: values("16777217"), stored: "SELECT 1::FLOAT a", want: "a DOUBLE; 16777217.0"},
		{name: "word in a later file", files: csvFile("b,a\nx,1\né,n/a\n"), stored: bigint, fails: []string{"a.csv:3:3", `"n/a"`}},
		{name: "after NULLs", files: values("x"), stored: "SELECT NULL a", want: "a VARCHAR; x"},
		{name: "after typed NULLs", files: values("x"), stored: "SELECT NULL::INTEGER a", want: "a VARCHAR; x"},

		{name: "pinned text", files: values("1.10"), stored: bigint, target: pin("text"), want: "a VARCHAR; 1.10"},
		{name: "pinned number", files: values("007"), target: pin("int"), want: "a INTEGER; 7"},
		{name: "a pin never rounds", files: values("1.5"), target: pin("bigint"), fails: []string{"a.csv:2:1", "`columns`"}},
		{name: "nor what is stored", files: values("1"), stored: decimal, target: pin("bigint"), fails: []string{"stored DECIMAL(18,2) values"}},
		{name: "unknown pin", files: values("1"), target: pin("number 9"), fails: []string{"no such type"}},
	})
}

func TestDates(t *testing.T) {
	const date, zoned = "SELECT current_date a", "a TIMESTAMP WITH TIME ZONE; "
	format := func(f string) read.Options { return read.Options{DateFormat: f} }
	run(t, []example{
		{name: "late time", files: late("2026-01-01", "2026-01-01T10:30"), want: "a TIMESTAMP; 5001 rows; 2026-01-01 10:30:00"},
		{name: "late offset", files: late("2026-01-01 10:00:00", "2026-01-01 10:00:00+02"), want: zoned + "5001 rows; 2026-01-01 08:00:00+00"},
		{name: "late evidence", files: late("03/04/2026", "03/14/2026"), want: "a DATE; 5001 rows; 2026-03-14"},
		{name: "late doubt", files: late("05/05/2026", "03/04/2026"), fails: []string{"a.csv:5002:1", "`date_format`"}},
		{name: "offsets", files: values("2026-01-01T10:00:00.5Z", "2026-01-01 10:00:00 +0530", "2026-01-01 10:00:00 UTC"),
			want: zoned + "2026-01-01 10:00:00.5+00; 2026-01-01 04:30:00+00; 2026-01-01 10:00:00+00"},
		{name: "nanoseconds", files: values("2026-01-01 10:00:00.123456789"), want: "a TIMESTAMP_NS; 2026-01-01 10:00:00.123456789"},
		{name: "twelve hours", files: values("2/13/2026 1:05 PM", "2/1/2026"), want: "a TIMESTAMP; 2026-02-13 13:05:00; 2026-02-01 00:00:00"},
		{name: "either way", files: values("03/04/2026"), fails: []string{"a.csv:2:1", `column "a"`, "`date_format`"}},
		{name: "either way later", files: values("03/04/2026"), stored: date, fails: []string{"`date_format`"}},
		{name: "both ways", files: values("13/04/2026", "14/04/2026", "04/13/2026"), fails: []string{"a.csv:4:1"}},
		{name: "format decides", files: values("03/04/2026", "2026-01-02"), options: format("%d/%m/%Y"), want: "a DATE; 2026-04-03; 2026-01-02"},
		{name: "format in letters", files: values("03/04/26 10:00"), options: format("MM/DD/YY"), want: "a TIMESTAMP; 2026-03-04 10:00:00"},
		{name: "format of digits", files: csvFile("a,b\n20260304,1234\n"), options: format("%Y%m%d"), want: "a DATE, b BIGINT; 2026-03-04|1234"},
		{name: "against the format", files: values("04/13/2026"), options: format("%d/%m/%Y"), fails: []string{"a.csv:2:1", "`date_format`"}},
		{name: "bad format", files: values("x"), options: format("%Q"), fails: []string{"date_format"}},
		{name: "no such day", files: values("2026-02-28", "2026-02-30"), fails: []string{"a.csv:3:1"}},
		{name: "midnight fits a date", files: values("2026-01-01 00:00:00"), stored: date, want: "a DATE; 2026-01-01"},
		{name: "time in a later file", files: values("13.02.2026 08:15"), stored: date, want: "a TIMESTAMP; 2026-02-13 08:15:00"},
		{name: "a pin keeps no time", files: values("2026-01-01 10:00"), target: pin("DATE"), fails: []string{"a.csv:2:1"}},
	})
}
