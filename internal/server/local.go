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
)

// A Local serves the API to its own process, over pipes, so that a command
// with no server takes the same path as one with. It starts on first use.
type Local struct {
	Database Database
	// User is the name in the audit log.
	User string
	Now  func() time.Time
	// Warn tells the user of secrets in the clear. A command has no log to warn in.
	Warn func(message string)

	mu     sync.Mutex
	db     *openDatabase
	server *http.Server
	conns  pipes
}

// Dial connects to the API.
func (l *Local) Dial(ctx context.Context, _, _ string) (net.Conn, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.db == nil {
		if err := l.start(ctx); err != nil {
			return nil, err
		}
	}

	near, far := net.Pipe()
	l.conns <- far
	return near, nil
}

// start opens the database and serves it. Whoever can open the database owns it, so no request needs a token.
func (l *Local) start(ctx context.Context) error {
	db, err := l.Database.open(ctx)
	if err != nil {
		return err
	}
	if state, err := db.store.Secrets(ctx); err == nil { // a fault of the database comes again in the command's own query
		for _, warning := range exposureWarnings(state) {
			l.Warn(warning)
		}
	}

	l.db = db
	l.conns = make(pipes)
	l.server = &http.Server{
		Handler: inOneHistory(rest.OnDemand(services.New(db.store, l.Now))),
		BaseContext: func(net.Listener) context.Context {
			return access.As(context.Background(), access.Owner(l.User))
		},
	}
	go func() { _ = l.server.Serve(l.conns) }() // until Close
	return nil
}

// Close closes the database, if it was opened.
func (l *Local) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.db == nil {
		return nil
	}
	return errors.Join(l.server.Close(), l.db.close())
}

// pipes is a listener that is handed its connections.
type pipes chan net.Conn

func (p pipes) Accept() (net.Conn, error) {
	conn, open := <-p
	if !open {
		return nil, net.ErrClosed
	}
	return conn, nil
}

func (p pipes) Close() error {
	close(p)
	return nil
}

func (pipes) Addr() net.Addr {
	return &net.UnixAddr{Name: "sickbay", Net: "pipe"}
}
