//go:build linux

// Command bench measures zfeed through HTTP and prints Markdown tables. Run it
// from the repository, on an idle Linux machine; -help lists its flags.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	embedded = "embedded"
	postgres = "postgres"
)

// bench is one run: its flags, and the errors that it went on after.
type bench struct {
	sizes            []int
	setups, sections []string
	rows             *regexp.Regexp
	duration         time.Duration
	subscribers      int
	seed             uint64
	binary, keep     string
	chart            string
	comparison       comparison

	out, progress io.Writer
	errs          []error
}

func main() {
	serveBroadcastIfAsked()
	if err := run(os.Args[1:], os.Stdout, os.Stderr); err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// run fails if something could not be measured. A missed target is only reported.
func run(args []string, out, progress io.Writer) error {
	b := &bench{out: out, progress: progress}
	if err := b.parse(args); err != nil {
		return err
	}
	b.try("setting up", func(s *scope) {
		if b.keep == "" {
			b.keep = s.tempDir()
		}
		if b.binary == "" {
			b.binary = filepath.Join(s.tempDir(), "zfeed")
			command("go", "build", "-o", b.binary, "zfeed")
		}
		if b.comparison.peers != nil {
			b.compare(s)
			return
		}
		if slices.Contains(b.sections, "features") {
			b.features()
		}
		if slices.Contains(b.sections, "ranking") && slices.Contains(b.setups, postgres) {
			b.onSite("ranking", postgres, slices.Max(b.sizes), b.ranking)
		}
		if slices.Contains(b.sections, "cluster") && slices.Contains(b.setups, postgres) {
			b.onSite("cluster", postgres, slices.Max(b.sizes), b.cluster)
		}
		for _, setup := range b.setups {
			for _, posts := range b.sizes {
				if slices.Contains(b.sections, "finding") {
					b.onData("finding", setup, dataset{posts: posts, archive: true}, b.finding)
				}
			}
			if slices.Contains(b.sections, "home") {
				b.onSite("home", setup, slices.Max(b.sizes), b.home)
			}
			if slices.Contains(b.sections, "jobs") {
				b.onSite("jobs", setup, slices.Min(b.sizes), b.jobs)
			}
			if slices.Contains(b.sections, "memory") {
				b.onSite("memory", setup, slices.Min(b.sizes), b.memory)
			}
			if slices.Contains(b.sections, "watch") {
				b.onSite("watch", setup, slices.Min(b.sizes), b.watch)
			}
			if slices.Contains(b.sections, "live") {
				b.onSite("live", setup, slices.Min(b.sizes), b.live)
			}
		}
	})
	return errors.Join(b.errs...)
}

func (b *bench) parse(args []string) error {
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	flags.SetOutput(b.progress)
	b.sizes = []int{10_000, 1_000_000}
	flags.Func("sizes", "`numbers` of posts, with commas between (default 10000,1000000)", func(list string) error {
		b.sizes = nil
		for text := range strings.SplitSeq(list, ",") {
			size, err := strconv.Atoi(text)
			if err != nil || size < minPosts {
				return fmt.Errorf("expected a number from %d up, got %q", minPosts, text)
			}
			b.sizes = append(b.sizes, size)
		}
		slices.Sort(b.sizes)
		return nil
	})
	choices(flags, &b.setups, "setups", "postgres is PostgreSQL with Redis", embedded, postgres)
	choices(flags, &b.sections, "sections", "home runs at the largest size, as do ranking and cluster on postgres; jobs, memory, watch and live at the smallest",
		"features", "finding", "home", "ranking", "cluster", "jobs", "memory", "watch", "live")
	rows := flags.String("rows", "", "`regexp` of the rows of features and finding to measure, beside page")
	seconds := flags.Float64("seconds", 1.5, "time for which a row is measured")
	flags.IntVar(&b.subscribers, "subscribers", 5000, "WebSockets in the live and memory sections, and at most that many in home")
	flags.Uint64Var(&b.seed, "seed", 1, "seed of the data and the requests")
	flags.StringVar(&b.binary, "binary", "", "`path` of a built zfeed (default: build one)")
	flags.StringVar(&b.keep, "keep", "", "`folder` in which imported data is kept for later runs; empty it when the storage format changes")
	flags.StringVar(&b.chart, "chart", "", "SVG `file` to draw the features' ratios in")
	b.comparison.define(flags)
	err := flags.Parse(args)
	if err != nil {
		return err
	}
	if b.duration = time.Duration(*seconds * float64(time.Second)); b.duration <= 0 || b.subscribers <= 0 {
		return errors.New("-seconds and -subscribers must be above 0")
	}
	b.rows, err = regexp.Compile(*rows)
	return err
}

// choices defines a flag that picks some of all, and by default every one.
func choices(flags *flag.FlagSet, picked *[]string, name, note string, all ...string) {
	*picked = all
	flags.Func(name, fmt.Sprintf("`some` of %s (default all); %s", strings.Join(all, ","), note), func(list string) error {
		*picked = strings.Split(list, ",")
		return checkChoices(*picked, all)
	})
}

func checkChoices(picked, all []string) error {
	for _, choice := range picked {
		if !slices.Contains(all, choice) {
			return fmt.Errorf("expected one of %v, got %q", all, choice)
		}
	}
	return nil
}

// try runs a step. If that fails, the run reports it and goes on.
func (b *bench) try(name string, step func(*scope)) bool {
	err := attempt(step)
	if err != nil {
		b.errs = append(b.errs, fmt.Errorf("%s: %w", name, err))
		b.logf("%s failed: %v", name, err)
	}
	return err == nil
}

// onSite runs a section against a server on a fresh copy of the data.
func (b *bench) onSite(name, setup string, posts int, section func(*site)) {
	b.onData(name, setup, dataset{posts: posts}, section)
}

func (b *bench) onData(name, setup string, data dataset, section func(*site)) {
	b.try(fmt.Sprintf("%s (%s, %d posts)", name, setup, data.posts), func(s *scope) { section(b.openSite(s, setup, data)) })
}

// chosen returns the first row, which the others are compared with, and those that -rows names.
func (b *bench) chosen(rows []row) []row {
	return append(rows[:1], slices.DeleteFunc(rows[1:], func(r row) bool { return !b.rows.MatchString(r.name) })...)
}

func (b *bench) printf(format string, args ...any) { fmt.Fprintf(b.out, format, args...) }

func (b *bench) logf(format string, args ...any) { fmt.Fprintf(b.progress, format+"\n", args...) }
