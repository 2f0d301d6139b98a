//go:build linux

package main

import (
	"encoding/xml"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMain(m *testing.M) {
	serveBroadcastIfAsked()
	m.Run()
}

func TestEveryRowAndSectionCanBeMeasured(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "zfeed")
	require.NoError(t, attempt(func(*scope) { command("go", "build", "-o", binary, "zfeed") }))
	for _, c := range []struct {
		setup, sections string
		printed         []string
	}{
		{embedded, "features,finding,home,jobs,memory,watch,live", []string{
			"| 50 follows, HOT |", "| top of the month |", "| Delete a post with 100 comments and 200 votes |", "| full history |", "| Events missed | 0 |",
			"ask for 50 long posts |",
		}},
		{postgres, "features,ranking,cluster", []string{"| vote on three primaries", "anchor deleted", "frozen, after 250 moves"}},
	} {
		t.Run(c.setup, func(t *testing.T) {
			t.Parallel()
			chartFile := filepath.Join(t.TempDir(), "chart.svg")
			var out strings.Builder
			err := run([]string{
				"-binary", binary, "-setups", c.setup, "-sections", c.sections,
				"-sizes=1000", "-seconds=0.01", "-subscribers=10", "-chart", chartFile,
			}, &out, t.Output())
			if errors.Is(err, errSkipped) {
				t.Skip(err)
			}
			require.NoError(t, err)

			drawn, err := os.ReadFile(chartFile)
			require.NoError(t, err)
			var svg struct {
				Labels []string `xml:"text"`
			}
			require.NoError(t, xml.Unmarshal(drawn, &svg))
			for _, r := range featureRows(c.setup) {
				assert.Regexp(t, `\| `+r.name+` \| -?\d+ \|`, out.String())
				assert.Contains(t, svg.Labels, r.name)
			}
			for _, text := range c.printed {
				assert.Contains(t, out.String(), text)
			}
		})
	}
}

func TestABadFlagIsRefusedWithItsCause(t *testing.T) {
	assert.ErrorContains(t, run([]string{"-setups=oracle"}, io.Discard, io.Discard), `got "oracle"`)
	assert.ErrorContains(t, run([]string{"-sizes=5"}, io.Discard, io.Discard), "from 1000 up")
}

func TestZfeedCanBeComparedWithAPeer(t *testing.T) {
	_, err := exec.LookPath("npm")
	if err != nil {
		t.Skip(err)
	}
	var out strings.Builder
	err = run([]string{"-peers=bun", "-posts=1000", "-rounds=1", "-seconds=0.01"}, &out, t.Output())
	if errors.Is(err, errSkipped) {
		t.Skip(err)
	}
	require.NoError(t, err)
	for _, row := range []string{"page | Bun", "nested | Bun", "page | zfeed with Redis", "nested | zfeed alone"} {
		assert.Regexp(t, regexp.QuoteMeta(row)+` \| \d+ \|`, out.String())
	}
}
