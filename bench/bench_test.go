//go:build linux

package main

import (
	"encoding/xml"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMain(m *testing.M) {
	serveBroadcastIfAsked()
	m.Run()
}

func TestEverySectionRunsOnEverySetup(t *testing.T) {
	for _, setup := range []string{embedded, postgres} {
		t.Run(setup, func(t *testing.T) {
			t.Parallel()
			chartFile := filepath.Join(t.TempDir(), "chart.svg")
			var out strings.Builder
			err := run([]string{"-setups", setup, "-sizes=1000", "-seconds=0.03", "-subscribers=10", "-chart", chartFile}, &out, t.Output())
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
			for _, r := range featureRows(setup) {
				assert.Regexp(t, `\| `+r.name+` \| -?\d+ \|`, out.String())
				assert.Contains(t, svg.Labels, r.name)
			}
			assert.Contains(t, out.String(), "| full history |")
			assert.Contains(t, out.String(), "| Events missed | 0 |")
			assert.Equal(t, setup == postgres, strings.Contains(out.String(), "anchor deleted"))
		})
	}
}

func TestABadFlagIsRefusedWithItsCause(t *testing.T) {
	assert.ErrorContains(t, run([]string{"-setups=oracle"}, io.Discard, io.Discard), `got "oracle"`)
	assert.ErrorContains(t, run([]string{"-sizes=5"}, io.Discard, io.Discard), "from 1000 up")
}
