package rig

import (
	"fmt"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// The keys that a server of StartS3 takes.
const S3KeyID, S3SecretKey = "test-key", "very-secret"

// StartS3 returns the address of a server that has the empty bucket lake: the given program of SeaweedFS, or else gofakes3.
func StartS3(t testing.TB, weed string) (string, *minio.Client) {
	var address string
	if weed == "" {
		server := httptest.NewServer(gofakes3.New(s3mem.New()).Server())
		t.Cleanup(server.Close)
		address = server.Listener.Addr().String()
	} else {
		address = startSeaweedFS(t, weed)
	}
	client, err := minio.New(address, &minio.Options{Creds: credentials.NewStaticV4(S3KeyID, S3SecretKey, ""), Region: "us-east-1"})
	Must(t, err)
	deadline := time.Now().Add(time.Minute)
	for err = client.MakeBucket(t.Context(), "lake", minio.MakeBucketOptions{}); err != nil && time.Now().Before(deadline); {
		time.Sleep(100 * time.Millisecond)
		err = client.MakeBucket(t.Context(), "lake", minio.MakeBucketOptions{})
	}
	Must(t, err)
	return address, client
}

func startSeaweedFS(t testing.TB, weed string) (address string) {
	dir := t.TempDir()
	identity := fmt.Sprintf(`{"identities": [{"name": "test", "credentials": [{"accessKey": %q, "secretKey": %q}], "actions": ["Admin"]}]}`, S3KeyID, S3SecretKey)
	Must(t, os.WriteFile(filepath.Join(dir, "s3.json"), []byte(identity), 0o600))
	args := []string{"server", "-dir=" + dir, "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-master.volumeSizeLimitMB=64", "-volume.max=32",
		"-s3", "-s3.config=" + filepath.Join(dir, "s3.json"), "-s3.port.iceberg=0"}
	var held []net.Listener
	for _, port := range []string{"master.port", "master.port.grpc", "volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc", "s3.port.grpc", "s3.port"} {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		Must(t, err)
		held = append(held, listener)
		address = listener.Addr().String()
		args = append(args, fmt.Sprintf("-%s=%d", port, listener.Addr().(*net.TCPAddr).Port))
	}
	for _, listener := range held {
		Must(t, listener.Close())
	}
	server := exec.CommandContext(t.Context(), weed, args...)
	server.Dir = dir
	Must(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() }) // the end of the test kills it
	return address
}
