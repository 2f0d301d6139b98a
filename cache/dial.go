package cache

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"syscall"
	"time"

	"github.com/redis/go-redis/v9"

	"zfeed/internal/tcp"
)

type dialer = func(ctx context.Context, network, address string) (net.Conn, error)

func newDialer(config *tls.Config, timeout time.Duration) dialer {
	if config != nil {
		return dialEachByName(config, timeout)
	}
	dial := redis.NewDialer(&redis.Options{DialTimeout: timeout})
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return &plainConn{Conn: tcp.Wrap(conn)}, nil
	}
}

// knownAlive is how long after a reply a connection is used without a test of whether Redis has closed it.
const knownAlive = 5 * time.Millisecond

// A plainConn is a connection without TLS.
type plainConn struct {
	*tcp.Conn
	lastReply time.Time
}

func (c *plainConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.lastReply = time.Now()
	return n, err
}

// SyscallConn is how go-redis tests a connection, each time that it takes one from its pool.
func (c *plainConn) SyscallConn() (syscall.RawConn, error) {
	if time.Since(c.lastReply) < knownAlive {
		return untested{}, nil
	}
	return c.Conn.Conn.(syscall.Conn).SyscallConn()
}

type untested struct{ syscall.RawConn }

func (untested) Read(func(uintptr) bool) error { return nil }

// dialEachByName checks each host's certificate against that host's own name, where go-redis would
// use the URL's for all. Sentinels and clusters often give bare addresses for hosts that share
// the certificate of the URL's host, so that name is accepted too.
func dialEachByName(config *tls.Config, timeout time.Duration) dialer {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		host, _, err := net.SplitHostPort(address)
		if err != nil {
			return nil, err
		}
		dial := func(name string) (net.Conn, error) {
			named := config.Clone()
			named.ServerName = name
			return (&tls.Dialer{NetDialer: &net.Dialer{Timeout: timeout}, Config: named}).DialContext(ctx, network, address)
		}
		conn, err := dial(host)
		_, isMisnamed := errors.AsType[x509.HostnameError](err)
		if isMisnamed && config.ServerName != "" && config.ServerName != host {
			return dial(config.ServerName)
		}
		return conn, err
	}
}
