//go:build unix

package testenv_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zfeed/internal/testenv"
)

// childEnv makes the test binary start Redis, print its address and exit without cleaning up.
const childEnv = "ZFEED_TEST_CHILD"

func runChild(t *testing.T, env ...string) (string, error) {
	t.Helper()
	child := exec.Command(os.Args[0], "-test.v", "-test.run=^TestServersAndTheirFilesGoWithTheProcess$")
	child.Env = append(append(os.Environ(), childEnv+"=1"), env...)
	output, err := child.Output()
	return string(output), err
}

func TestServersAndTheirFilesGoWithTheProcess(t *testing.T) {
	t.Parallel()
	// The parent starts one too, so that it is skipped where the child would be.
	server := testenv.StartRedis(t, testenv.RedisOptions{})
	if os.Getenv(childEnv) != "" {
		fmt.Println("listening on", server.Addr)
		os.Exit(1)
	}

	dir := t.TempDir()
	output, _ := runChild(t, "TMPDIR="+dir)
	_, addr, found := strings.Cut(output, "listening on ")
	require.True(t, found, output)
	require.Eventually(t, func() bool {
		files, err := os.ReadDir(dir)
		return err == nil && len(files) == 0
	}, time.Minute, 20*time.Millisecond)
	_, err := net.Dial("tcp", strings.TrimSpace(addr))
	assert.Error(t, err)
}

func TestAMissingProgramSkipsOrFailsInCI(t *testing.T) {
	t.Parallel()
	const missing = testenv.RedisProgramEnv + "=no-such-server"
	output, err := runChild(t, missing, "CI=")
	require.NoError(t, err)
	assert.Contains(t, output, "--- SKIP")
	assert.Contains(t, output, "no-such-server is not installed")

	output, err = runChild(t, missing, "CI=true")
	require.Error(t, err)
	assert.Contains(t, output, "no-such-server is not installed, and CI is set")
}
