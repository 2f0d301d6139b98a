// Package faults_test tests the whole program while Redis, SQL and its own processes fail.
package faults_test

import (
	"context"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"zfeed/internal/apptest"
	"zfeed/internal/cli"
)

// programEnv makes the test binary act as zfeed, which spares a build.
const programEnv = "ZFEED_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(programEnv) == "" {
		m.Run()
		return
	}
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin) // closes however the test ends
		os.Exit(1)
	}()
	os.Exit(cli.Main(context.Background(), os.Args[1:], http.NoBody, os.Stdout, os.Stderr))
}

// A process is a server of its own. Of its App, only the URL is set.
type process struct {
	*apptest.Server
	cmd     *exec.Cmd
	logFile string
	killed  atomic.Bool
}

// spawn starts a server without waiting for it.
func spawn(site *apptest.Site, env []string, flags ...string) *process {
	t := site.T
	t.Helper()
	program, err := os.Executable()
	require.NoError(t, err)
	p := &process{
		Server:  &apptest.Server{Site: site, App: new(cli.App)},
		cmd:     exec.Command(program, append(append(site.Flags(), "--listen=127.0.0.1:0"), flags...)...),
		logFile: filepath.Join(t.TempDir(), "log"),
	}
	log, err := os.Create(p.logFile)
	require.NoError(t, err)
	defer log.Close()
	p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = append(append(os.Environ(), programEnv+"=1"), env...), log, log
	_, err = p.cmd.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, p.cmd.Start())
	t.Cleanup(func() {
		p.kill()
		if t.Failed() {
			t.Logf("the log of %s:\n%s", p.URL, p.log())
		}
	})
	return p
}

var listening = regexp.MustCompile(`msg=listening address=(\S+) `)

// ready returns p once it listens.
func (p *process) ready() *process {
	p.T.Helper()
	await(p.T, "the server to listen", func() bool { return listening.MatchString(p.log()) })
	p.URL = "http://" + listening.FindStringSubmatch(p.log())[1]
	return p
}

func (p *process) log() string {
	text, err := os.ReadFile(p.logFile)
	require.NoError(p.T, err)
	return string(text)
}

func (p *process) kill() {
	p.killed.Store(true)
	// Both fail only to say that the process has ended, or how.
	_ = p.cmd.Process.Kill()
	_ = p.cmd.Wait()
}

// await polls on the test's own goroutine, so that done may fail the test.
func await(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "gave up waiting for %s", what)
	}
}
