// Package server is the HTTP host: it guards an engine, and serves the playground beside it.
package server

import (
	"context"
	"errors"
	"net"
	"net/http"
	"time"
)

const (
	headerTimeout   = 10 * time.Second
	bodyTimeout     = 5 * time.Minute
	workTimeout     = 30 * time.Minute // advice rebuilds indexes several times over
	idleTimeout     = 2 * time.Minute
	shutdownTimeout = 10 * time.Second
	maxHeaderBytes  = 64 << 10
)

// Serve serves until ctx ends. It then lets requests in flight finish, and cancels those that take too long.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	s := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       bodyTimeout,
		WriteTimeout:      workTimeout + 2*bodyTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
	}
	failed := make(chan error, 1)
	go func() { failed <- s.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	patience, cancel := context.WithTimeout(context.Background(), shutdownTimeout)
	defer cancel()
	if err := s.Shutdown(patience); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return s.Close()
}
