package server

import (
	"bytes"
	"context"
	"crypto/tls"
	"io"
	"net"
	"time"
)

// tlsHandshake is the first byte of every TLS connection, and of no HTTP request.
const tlsHandshake = 0x16

// WithTLS returns a listener that takes both TLS and plain connections on the one port.
func WithTLS(listener net.Listener, config *tls.Config) net.Listener {
	l := &dualListener{Listener: listener, config: config, sorted: make(chan accepted)}
	l.open, l.stop = context.WithCancel(context.Background())
	go l.acceptAll()
	return l
}

type dualListener struct {
	net.Listener
	config *tls.Config
	sorted chan accepted
	open   context.Context // ends at Close
	stop   context.CancelFunc
}

type accepted struct {
	conn net.Conn
	err  error
}

func (l *dualListener) Accept() (net.Conn, error) {
	select {
	case next := <-l.sorted:
		return next.conn, next.err
	case <-l.open.Done():
		return nil, net.ErrClosed
	}
}

func (l *dualListener) Close() error {
	l.stop()
	return l.Listener.Close()
}

// acceptAll hands errors on as well, since the caller of Accept knows which are worth waiting out.
func (l *dualListener) acceptAll() {
	for l.open.Err() == nil {
		if conn, err := l.Listener.Accept(); err != nil {
			l.deliver(accepted{err: err})
		} else {
			go l.sort(conn) // apart, so that a silent client holds up no other
		}
	}
}

func (l *dualListener) sort(conn net.Conn) {
	keep := context.AfterFunc(l.open, func() { _ = conn.Close() })
	first := make([]byte, 1)
	_ = conn.SetReadDeadline(time.Now().Add(headerTimeout))
	_, err := io.ReadFull(conn, first)
	_ = conn.SetReadDeadline(time.Time{})

	var sorted net.Conn = &peekedConn{Conn: conn, reader: io.MultiReader(bytes.NewReader(first), conn)}
	if first[0] == tlsHandshake {
		sorted = tls.Server(sorted, l.config)
	}
	if !keep() || err != nil || !l.deliver(accepted{conn: sorted}) {
		_ = conn.Close()
	}
}

func (l *dualListener) deliver(next accepted) bool {
	select {
	case l.sorted <- next:
		return true
	case <-l.open.Done():
		return false
	}
}

// peekedConn reads its first byte again.
type peekedConn struct {
	net.Conn
	reader io.Reader
}

func (c *peekedConn) Read(p []byte) (int, error) { return c.reader.Read(p) }

// CloseWrite lets net/http end a connection so that a client who is still sending gets the answer.
func (c *peekedConn) CloseWrite() error {
	if tcp, ok := c.Conn.(*net.TCPConn); ok {
		return tcp.CloseWrite()
	}
	return nil
}
