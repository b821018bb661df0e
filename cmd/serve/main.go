// Serve is a small static file server for the built site.
//
// Usage:
//
//	serve [-addr 127.0.0.1:8080] [-dir dist/site]
//
// It listens on loopback unless told otherwise, compresses with brotli or gzip,
// lists no folder, and serves nothing hidden or outside its own folder. Pages on
// other origins may load the library and its module.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"
)

const (
	readTimeout     = 10 * time.Second
	writeTimeout    = 2 * time.Minute // the WebAssembly module over a slow link
	idleTimeout     = time.Minute
	shutdownTimeout = 3 * time.Second
)

func main() {
	addr := flag.String("addr", "127.0.0.1:8080", "`host:port` to listen on; port 0 picks a free one")
	dir := flag.String("dir", "dist/site", "`folder` to serve")
	flag.Parse()
	if flag.NArg() > 0 {
		fmt.Fprintf(os.Stderr, "serve: unexpected argument %q; name the folder with -dir\n", flag.Arg(0))
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := serve(ctx, *addr, *dir, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "serve:", err)
		os.Exit(1)
	}
}

// serve runs until ctx is done, and then lets requests in flight finish.
func serve(ctx context.Context, addr, dir string, out io.Writer) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return fmt.Errorf("%w; build the site with `make dist`, or name its folder with -dir", err)
	}
	defer root.Close()
	listener, err := net.Listen("tcp", addr)
	if errors.Is(err, syscall.EADDRINUSE) {
		return fmt.Errorf("%s is already in use; stop the program that holds it, or choose another port with -addr", addr)
	}
	if err != nil {
		return err
	}
	server := &http.Server{
		Handler:      &site{files: root.FS()},
		ReadTimeout:  readTimeout,
		WriteTimeout: writeTimeout,
		IdleTimeout:  idleTimeout,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	fmt.Fprintf(out, "Serving %s at http://%s/ (Ctrl-C stops it)\n", dir, listener.Addr())

	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	if server.Shutdown(grace) != nil {
		return server.Close() // browsers hold connections open that they never use
	}
	return nil
}
