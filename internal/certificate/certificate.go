// Package certificate keeps the self-signed TLS certificate of a server that was
// given none. It lasts across restarts, so that clients can pin it.
//
// This package is part of the engine's inside and has no stable API.
package certificate

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// The files in the data directory.
const (
	File    = "server.crt"
	keyFile = "server.key"
)

const validYears = 10

// Keep returns the certificate in a directory. If that is missing or has expired, it
// makes one for this machine's names and addresses, and for host.
func Keep(dir, host string) (tls.Certificate, error) {
	path, keyPath := filepath.Join(dir, File), filepath.Join(dir, keyFile)
	kept, err := tls.LoadX509KeyPair(path, keyPath)
	switch {
	case err == nil && time.Now().Before(kept.Leaf.NotAfter):
		return kept, nil
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return kept, fmt.Errorf("could not load %s and its key: %w; remove it to have a new one made", path, err)
	}
	if err := create(path, keyPath, host); err != nil {
		return kept, fmt.Errorf("could not make a TLS certificate: %w", err)
	}
	return tls.LoadX509KeyPair(path, keyPath)
}

// Fingerprint returns a certificate's SHA-256 hash, as openssl x509 -fingerprint prints it.
func Fingerprint(c tls.Certificate) string {
	return strings.ReplaceAll(fmt.Sprintf("% X", sha256.Sum256(c.Certificate[0])), " ", ":")
}

func create(path, keyPath, host string) error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	keyBytes, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return err
	}
	template := newTemplate(host)
	signed, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return err
	}
	// The certificate goes first and comes last, so that a crash leaves none beside another's key.
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := writePEM(keyPath, "PRIVATE KEY", keyBytes); err != nil {
		return err
	}
	return writePEM(path, "CERTIFICATE", signed)
}

func newTemplate(host string) *x509.Certificate {
	now := time.Now()
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: "gpgo"},
		NotBefore:             now.AddDate(0, 0, -1), // clients' clocks may be behind
		NotAfter:              now.AddDate(validYears, 0, 0),
		KeyUsage:              x509.KeyUsageDigitalSignature,
		ExtKeyUsage:           []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		BasicConstraintsValid: true,
	}
	// A name or an address that cannot be found is only one that verify-full cannot use.
	machine, _ := os.Hostname()
	for _, name := range []string{"localhost", machine, host} {
		if name != "" && net.ParseIP(name) == nil {
			template.DNSNames = append(template.DNSNames, name)
		}
	}
	addresses, _ := net.InterfaceAddrs()
	for _, address := range addresses {
		if network, ok := address.(*net.IPNet); ok {
			template.IPAddresses = append(template.IPAddresses, network.IP)
		}
	}
	return template
}

// writePEM replaces a file, whole, by one that only its owner can read.
func writePEM(path, kind string, content []byte) error {
	file, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	err = pem.Encode(file, &pem.Block{Type: kind, Bytes: content})
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
