// Serves grpc-go's own health and channelz services, with its reflection service in version 1 only.
package main

import (
	"fmt"
	"log"
	"net"
	"os"

	"google.golang.org/grpc"
	channelz "google.golang.org/grpc/channelz/service"
	"google.golang.org/grpc/health"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection"
)

func main() {
	listener, err := net.Listen("unix", os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	server := grpc.NewServer()
	statuses := health.NewServer()
	statuses.SetServingStatus("billing", healthpb.HealthCheckResponse_NOT_SERVING)
	healthpb.RegisterHealthServer(server, statuses)
	channelz.RegisterChannelzServiceToServer(server)
	reflection.RegisterV1(server)
	fmt.Println("listening")
	log.Fatal(server.Serve(listener))
}
