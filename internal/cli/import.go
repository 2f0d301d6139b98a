package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/term"

	"zfeed/internal/importer"
	"zfeed/internal/mirror"
	"zfeed/internal/store"
)

// importBytes is about twice what a large import holds.
const importBytes = 512 << 20

type importCommand struct {
	Kind string `arg:"" optional:"" help:"One of users, channels, members, posts, videos, products, discussions, comments, votes, blocks, follows, tags, watches, notifications, check-ins, reports, moderation-log and deleted-users; or wordpress or disqus, for their XML exports."`
	File string `arg:"" optional:"" help:"CSV, JSON, XML or an Excel workbook, gzipped or not; - for standard input."`

	From  string `placeholder:"URL" help:"Read from a database instead: mysql://..., postgres://... or sqlite:PATH."`
	Query string `placeholder:"SQL" help:"The query to run on --from, or on a file, whose rows are the SQLite table rows."`
	All   string `placeholder:"DIR" help:"Read everything that export --all wrote."`

	Map         []string `sep:"none" placeholder:"FIELD=COLUMN" help:"Read a field, or metadata.NAME, from a column or a dotted path. Repeatable."`
	Set         []string `sep:"none" placeholder:"FIELD=VALUE" help:"Give every row the same value. Repeatable."`
	Null        []string `sep:"none" placeholder:"VALUE" help:"Read this value as nothing. Repeatable."`
	Rows        string   `placeholder:"NAME" help:"The XML element, JSON array or sheet that holds the rows."`
	SkipInvalid bool     `help:"Leave invalid rows out instead of stopping."`
	DryRun      bool     `help:"Check and summarise, but write nothing."`
	Encoding    string   `placeholder:"NAME" help:"The file's encoding if not UTF-8, such as gbk."`
	TimeFormat  string   `placeholder:"PATTERN" help:"A strftime pattern for times, such as %d/%m/%Y."`
}

// Validate is called by kong once the flags are read.
func (c *importCommand) Validate() error {
	fromFile := c.Kind != "" && c.File != "" && c.All == ""
	fromQuery := c.Kind != "" && c.From != "" && c.Query != "" && c.File == "" && c.All == ""
	fromExport := c.All != "" && c.Kind == "" && c.Query == ""
	if c.File != "" && c.From != "" && c.Query != "" {
		return errors.New("--query reads either FILE or --from, and both are given; is ZFEED_FROM set?")
	}
	if !fromFile && !fromQuery && !fromExport {
		return errors.New("expected KIND FILE, or KIND --from URL --query SQL, or --all DIR")
	}
	return nil
}

func (c *importCommand) Run(in *invocation) error {
	if _, err := os.Stat(in.dataFile(sqliteFile)); c.DryRun && in.DatabaseURL == "" && errors.Is(err, os.ErrNotExist) {
		// A dry run must not create the database, so it checks against an empty one elsewhere.
		if in.Data, err = os.MkdirTemp("", "zfeed-dry-run-"); err != nil {
			return err
		}
		defer os.RemoveAll(in.Data)
	}
	if c.DryRun {
		in.StoredSettings = StoredSettings{}
	}
	db, err := in.openStore()
	if err != nil {
		return err
	}
	defer db.Close()
	ctx, stop := context.WithCancel(in.ctx)
	defer stop()
	go paceCollector(ctx, func() int { return 0 }, importBytes)
	bar := &progress{out: in.stderr}
	options := importer.Options{
		Map: c.Map, Set: c.Set, Null: c.Null, Rows: c.Rows, Query: c.Query,
		SkipInvalid: c.SkipInvalid, DryRun: c.DryRun, Encoding: c.Encoding, TimeFormat: c.TimeFormat,
		Zone: in.zone, GivenSettings: in.over, Limits: new(in.limits()), Now: in.now,
	}
	if file, ok := in.stderr.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		options.Progress = bar.show
	}
	summaries, err := c.load(in, db, options)
	bar.clear()
	if !c.DryRun {
		mirror.AwaitServers(in.ctx, db) // also after a failure, which may follow some commits
	}
	if err != nil {
		return err
	}
	for _, summary := range summaries {
		fmt.Fprint(in.stdout, summary)
	}
	if c.All == "" && summaries[0].Added+summaries[0].Updated == 0 {
		return nothingImported(summaries[0])
	}
	if !c.DryRun {
		fmt.Fprintln(in.stdout, "written to", databaseName(in.Settings))
	}
	return nil
}

func nothingImported(summary *importer.Summary) error {
	if summary.Skipped > 0 {
		return errors.New("every row was skipped, so nothing was imported")
	}
	return errors.New("there are no rows to import")
}

// databaseName says where the records are, without a user or password.
func databaseName(s *Settings) string {
	if s.DatabaseURL == "" {
		path, _ := filepath.Abs(s.dataFile(sqliteFile)) // the store has just done the same
		return path
	}
	config, err := pgconn.ParseConfig(s.DatabaseURL)
	if err != nil {
		return "PostgreSQL"
	}
	return fmt.Sprintf("PostgreSQL database %q at %s:%d", cmp.Or(config.Database, config.User), config.Host, config.Port)
}

func (c *importCommand) load(in *invocation, db *store.Store, options importer.Options) ([]*importer.Summary, error) {
	if c.All != "" {
		return c.restore(in, db, options)
	}
	if c.File == "" {
		summary, err := importer.Query(in.ctx, db, c.Kind, c.From, c.Query, options)
		return []*importer.Summary{summary}, err
	}
	file, err := c.open(in)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var summary *importer.Summary
	switch strings.ToLower(c.Kind) {
	case "wordpress":
		summary, err = importer.WordPress(in.ctx, db, file, options)
	case "disqus":
		summary, err = importer.Disqus(in.ctx, db, file, options)
	default:
		summary, err = importer.File(in.ctx, db, c.Kind, file, options)
	}
	return []*importer.Summary{summary}, err
}

// restore imports an export, and logs what that did to the stored settings.
func (c *importCommand) restore(in *invocation, db *store.Store, options importer.Options) ([]*importer.Summary, error) {
	before, err := db.Settings(in.ctx)
	if err != nil {
		return nil, err
	}
	summaries, importErr := importer.All(in.ctx, db, c.All, options)
	after, err := db.Settings(context.WithoutCancel(in.ctx))
	if err == nil {
		in.logSettings(before, after)
	}
	return summaries, cmp.Or(importErr, err)
}

// open passes standard input through a pipe, so that an interrupt ends a read that is waiting.
func (c *importCommand) open(in *invocation) (io.ReadCloser, error) {
	if c.File != "-" {
		return os.Open(c.File)
	}
	reader, writer := io.Pipe()
	stop := context.AfterFunc(in.ctx, func() { writer.CloseWithError(context.Cause(in.ctx)) })
	go func() {
		defer stop()
		_, err := io.Copy(writer, in.stdin)
		writer.CloseWithError(err)
	}()
	return reader, nil
}
