// Package tenon runs agents on the Tenon daemon, and returns their answers as Go values.
//
// The daemon runs the loop, validates and repairs. This package turns types into schemas and
// functions into tools. Package tenonv1 has the generated stubs for the rest of the API.
package tenon

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"

	"tenon.invalid/tenon/tenonv1"
)

// Options say how to reach the daemon. The zero value reaches `tenon serve` without --listen.
type Options struct {
	// Address is unix:PATH or HOST:PORT.
	Address string
	// Token is a bearer token.
	Token string
	// TokenFunc replaces Token. It is asked before each call, so the token can be rotated.
	TokenFunc func() (string, error)
	// TLS turns TLS on. An address on another host has it anyway, with the system's authorities.
	TLS *tls.Config
	// Dial is applied last, so it can add interceptors or replace the credentials.
	Dial []grpc.DialOption
}

// Client is a connection to the daemon. It is safe for concurrent use, and any constructor of a
// stub in tenonv1 takes it.
type Client struct {
	*grpc.ClientConn
	agents tenonv1.AgentServiceClient
}

// NewClient does not wait for the daemon: it connects on first use.
func NewClient(options Options) (*Client, error) {
	address := options.Address
	if address == "" {
		var err error
		if address, err = defaultAddress(); err != nil {
			return nil, err
		}
	}
	security := insecure.NewCredentials()
	if options.TLS != nil || !isLocal(address) {
		security = credentials.NewTLS(options.TLS)
	}
	// gRPC's own delay would leave a restarted daemon unnoticed for up to two minutes.
	reconnect := grpc.ConnectParams{Backoff: backoff.DefaultConfig, MinConnectTimeout: 20 * time.Second}
	reconnect.Backoff.MaxDelay = time.Second
	dial := []grpc.DialOption{
		grpc.WithTransportCredentials(security),
		grpc.WithConnectParams(reconnect),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)),
	}
	if options.TokenFunc != nil {
		dial = append(dial, grpc.WithPerRPCCredentials(bearer(options.TokenFunc)))
	} else if options.Token != "" {
		fixed := func() (string, error) { return options.Token, nil }
		dial = append(dial, grpc.WithPerRPCCredentials(bearer(fixed)))
	}
	if isLocal(address) {
		dial = append(dial, grpc.WithNoProxy())
	}
	// gRPC would read the path as a URL, in which %, ? and # mean something else.
	if path, ok := socketPath(address); ok {
		address = "passthrough:///localhost"
		dial = append(dial, grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", path)
		}))
	}
	conn, err := grpc.NewClient(address, append(dial, options.Dial...)...)
	if err != nil {
		return nil, err
	}
	return &Client{conn, tenonv1.NewAgentServiceClient(conn)}, nil
}

type bearer func() (string, error)

func (b bearer) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	token, err := b()
	// A token that was read from a file usually ends in a line break.
	return map[string]string{"authorization": "Bearer " + strings.TrimSpace(token)}, err
}

func (bearer) RequireTransportSecurity() bool { return false }

func socketPath(address string) (string, bool) {
	path, ok := strings.CutPrefix(address, "unix:")
	return strings.TrimPrefix(path, "//"), ok
}

func isLocal(address string) bool {
	_, isSocket := socketPath(address)
	host, _, _ := net.SplitHostPort(address)
	return isSocket || host == "localhost" || net.ParseIP(host).IsLoopback()
}

func defaultAddress() (string, error) {
	folder := fmt.Sprintf("/tmp/tenon-%d", os.Geteuid())
	if runtime := os.Getenv("XDG_RUNTIME_DIR"); filepath.IsAbs(runtime) {
		folder = filepath.Join(runtime, "tenon")
	}
	// Whoever owns the folder could put a socket of their own in the daemon's place, now or later.
	if err := os.Mkdir(folder, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", fmt.Errorf("tenon: %w", err)
	}
	if info, err := os.Lstat(folder); err != nil || !isOurs(info) {
		return "", fmt.Errorf("tenon: %s belongs to another user; give the daemon's address", folder)
	}
	return "unix:" + filepath.Join(folder, "tenon.sock"), nil
}
