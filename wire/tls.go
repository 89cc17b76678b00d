package wire

import (
	"bufio"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"strings"

	"github.com/xdg-go/scram"

	"github.com/gpgo/gpgo/session/guard"
)

func (c *conn) encrypted() bool { return c.stream != c.raw }

func (c *conn) offersTLS() bool {
	_, onSocket := c.raw.(*net.UnixConn)
	return c.server.options.TLS != nil && !c.encrypted() && !onSocket
}

// negotiate answers a request for encryption.
func (c *conn) negotiate(accept bool) error {
	if !accept {
		c.out = append(c.out, 'N')
		return c.flush()
	}
	// Someone in between could have put such bytes there, to pass as the client's.
	if c.in.Buffered() > 0 {
		return violation("received unencrypted data after SSL request")
	}
	c.out = append(c.out, 'S')
	if err := c.flush(); err != nil {
		return err
	}
	secure := tls.Server(c.raw, &tls.Config{GetConfigForClient: c.configureTLS})
	c.stream = secure
	c.in = bufio.NewReader(secure)
	return secure.Handshake()
}

// configureTLS narrows the server's configuration to one certificate, since channel
// binding must know which one the client saw and crypto/tls does not tell.
func (c *conn) configureTLS(hello *tls.ClientHelloInfo) (*tls.Config, error) {
	config := c.server.options.TLS
	if config.GetConfigForClient != nil {
		own, err := config.GetConfigForClient(hello)
		if err != nil {
			return nil, err
		}
		config = cmp.Or(own, config)
	}
	certificate, err := chooseCertificate(config, hello)
	if err != nil {
		return nil, err
	}
	c.binding = channelBinding(certificate)
	config = config.Clone()
	config.Certificates = []tls.Certificate{*certificate}
	config.GetCertificate = nil
	config.SessionTicketsDisabled = true // a resumed session shows no certificate
	return config, nil
}

// chooseCertificate follows the rules that tls.Config documents.
func chooseCertificate(config *tls.Config, hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
	if config.GetCertificate != nil && (len(config.Certificates) == 0 || hello.ServerName != "") {
		if certificate, err := config.GetCertificate(hello); certificate != nil || err != nil {
			return certificate, err
		}
	}
	if len(config.Certificates) == 0 {
		return nil, errors.New("the TLS configuration has no certificate")
	}
	for i := range config.Certificates {
		if hello.SupportsCertificate(&config.Certificates[i]) == nil {
			return &config.Certificates[i], nil
		}
	}
	return &config.Certificates[0], nil
}

// channelBinding returns a certificate's tls-server-end-point data (RFC 5929), or the
// zero value if its signature names no hash function, as with Ed25519.
func channelBinding(certificate *tls.Certificate) (binding scram.ChannelBinding) {
	if len(certificate.Certificate) == 0 {
		return binding
	}
	if leaf, err := x509.ParseCertificate(certificate.Certificate[0]); err == nil {
		binding, _ = scram.NewTLSServerEndpointBinding(&tls.ConnectionState{PeerCertificates: []*x509.Certificate{leaf}})
	}
	return binding
}

func describeEncryption(state tls.ConnectionState) guard.Encryption {
	cipher := tls.CipherSuiteName(state.CipherSuite)
	bits := 256
	if strings.Contains(cipher, "AES_128") {
		bits = 128
	}
	version := strings.Replace(tls.VersionName(state.Version), " ", "v", 1) // as OpenSSL spells it: TLSv1.3
	return guard.Encryption{Version: version, Cipher: cipher, Bits: bits}
}
