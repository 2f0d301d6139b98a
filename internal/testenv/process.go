package testenv

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
)

// watchdogScript waits for its input to close, which happens however this
// process ends. It then signals the server ($1, with $2) and removes its directory ($3).
const watchdogScript = `trap '' HUP INT TERM
read -r _
kill -"$2" "$1"; kill -CONT "$1"; sleep 1; rm -rf "$3"`

// process is a running server.
type process struct {
	cmd    *exec.Cmd
	quit   syscall.Signal
	log    string
	exited chan struct{}
}

// spawn starts a server that keeps its files in dir and ends at once on the signal quit.
func spawn(t TB, cmd *exec.Cmd, dir string, quit syscall.Signal) *process {
	t.Helper()
	p := &process{cmd: cmd, quit: quit, log: filepath.Join(dir, "server.log"), exited: make(chan struct{})}
	log, err := os.Create(p.log)
	check(t, "create the server's log", err)
	defer log.Close()
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, log, log
	check(t, "start "+cmd.Path, cmd.Start())

	watchdog := exec.Command("/bin/sh", "-c", watchdogScript, "watchdog", strconv.Itoa(p.pid()), strconv.Itoa(int(quit)), dir)
	lifeline, err := watchdog.StdinPipe()
	if err == nil {
		err = watchdog.Start()
	}
	if err != nil {
		_ = cmd.Process.Kill()
		t.Fatalf("start the watchdog: %v", err)
	}
	go func() {
		defer close(p.exited)
		defer lifeline.Close()
		_ = cmd.Wait()
		_ = watchdog.Process.Kill()
		_ = watchdog.Wait()
	}()
	t.Cleanup(p.stop)
	return p
}

// await returns once addr accepts connections and ready succeeds. Otherwise it
// fails with the server's log.
func (p *process) await(t TB, addr string, ready func() error) {
	t.Helper()
	err := eventually(func() error {
		if !p.running() {
			return nil
		}
		conn, err := net.Dial("tcp", addr)
		if err != nil {
			return err
		}
		_ = conn.Close()
		return ready()
	})
	if !p.running() {
		err = fmt.Errorf("it ended with %s", p.cmd.ProcessState)
	}
	if err != nil {
		log, _ := os.ReadFile(p.log)
		t.Fatalf("%s did not become ready: %v\n%s", p.cmd.Path, err, log)
	}
}

func (p *process) pid() int { return p.cmd.Process.Pid }

func (p *process) running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

func (p *process) stop() {
	// Signalling fails only if the server has ended already.
	_ = p.cmd.Process.Signal(p.quit)
	<-p.exited
}

// run runs a set-up program to its end.
func run(t TB, cmd *exec.Cmd) {
	t.Helper()
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", cmd.Path, err, output)
	}
}
