package tenon

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"net"
	"os"
	"syscall"

	"google.golang.org/grpc"

	"tenon.invalid/tenon/tenonv1"
)

// RegisterTools adds a tenon.v1.ToolService to your own server, which has your own credentials.
func RegisterTools(server grpc.ServiceRegistrar, tools ...Tool) error {
	box, err := newToolbox(tools)
	if err == nil {
		tenonv1.RegisterToolServiceServer(server, toolService{tools: box})
	}
	return err
}

// ServeTools starts a ToolService on a Unix socket or a loopback port, for an agent's
// `tools: [grpc: ADDRESS]`. It serves in the background until the server is stopped.
func ServeTools(address string, tools ...Tool) (*grpc.Server, error) {
	if !isLocal(address) {
		return nil, fmt.Errorf("tenon: %s is neither unix:PATH nor a loopback HOST:PORT, so anyone "+
			"could call the tools; use RegisterTools with a server that has credentials", address)
	}
	server := grpc.NewServer(grpc.MaxRecvMsgSize(math.MaxInt32))
	if err := RegisterTools(server, tools...); err != nil {
		return nil, err
	}
	listener, err := listen(address)
	if err != nil {
		return nil, fmt.Errorf("tenon: %w", err)
	}
	go server.Serve(listener)
	return server, nil
}

func listen(address string) (net.Listener, error) {
	path, isSocket := socketPath(address)
	if !isSocket {
		return net.Listen("tcp", address)
	}
	// A process that was killed leaves its socket behind.
	if info, err := os.Lstat(path); err == nil && info.Mode().Type() == fs.ModeSocket {
		if probe, err := net.Dial("unix", path); err == nil {
			probe.Close()
		} else if errors.Is(err, syscall.ECONNREFUSED) {
			os.Remove(path)
		}
	}
	listener, err := net.Listen("unix", path)
	if err != nil {
		return nil, err
	}
	if err := os.Chmod(path, 0o600); err != nil {
		listener.Close()
		return nil, err
	}
	return listener, nil
}

type toolService struct {
	tenonv1.UnimplementedToolServiceServer
	tools toolbox
}

func (s toolService) ListTools(context.Context, *tenonv1.ListToolsRequest) (*tenonv1.ListToolsResponse, error) {
	return &tenonv1.ListToolsResponse{Tools: s.tools.declarations}, nil
}

func (s toolService) CallTool(ctx context.Context, request *tenonv1.CallToolRequest) (*tenonv1.CallToolResponse, error) {
	call := Call{Values: request.Context, IdempotencyKey: request.IdempotencyKey}
	result, failure := s.tools.call(ctx, request.Name, request.ArgumentsJson, call)
	if failure != "" {
		return &tenonv1.CallToolResponse{Outcome: &tenonv1.CallToolResponse_Error{Error: failure}}, nil
	}
	return &tenonv1.CallToolResponse{Outcome: &tenonv1.CallToolResponse_ResultJson{ResultJson: result}}, nil
}
