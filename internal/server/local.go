package server

import (
	"context"
	"errors"
	"net"
	"net/http"
	"sync"
	"time"

	"sickbay/internal/server/access"
	"sickbay/internal/server/rest"
	"sickbay/internal/server/services"
	"sickbay/internal/server/store"
)

// A Local serves the API to its own process, over pipes, so that a command
// with no server takes the same path as one with. It starts on first use.
type Local struct {
	Open func(context.Context) (*store.Store, error)
	// User is the name in the audit log.
	User string
	Now  func() time.Time

	mu     sync.Mutex
	db     *store.Store
	server *http.Server
	conns  pipes
}

// Dial connects to the API.
func (l *Local) Dial(ctx context.Context, _, _ string) (net.Conn, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.db == nil {
		db, err := l.Open(ctx)
		if err != nil {
			return nil, err
		}
		l.db, l.conns = db, make(pipes)
		l.server = &http.Server{Handler: inOneHistory(rest.OnDemand(services.New(db, l.Now))), BaseContext: func(net.Listener) context.Context {
			return access.As(context.Background(), access.Owner(l.User))
		}}
		go func() { _ = l.server.Serve(l.conns) }() // until Close
	}
	near, far := net.Pipe()
	l.conns <- far
	return near, nil
}

// Close closes the database, if it was opened.
func (l *Local) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.db == nil {
		return nil
	}
	return errors.Join(l.server.Close(), l.db.Close())
}

// pipes is a listener that is handed its connections.
type pipes chan net.Conn

func (p pipes) Accept() (net.Conn, error) {
	if conn, open := <-p; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (p pipes) Close() error { close(p); return nil }

func (pipes) Addr() net.Addr { return &net.UnixAddr{Name: "sickbay", Net: "pipe"} }
