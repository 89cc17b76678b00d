package wire_test

import (
	"crypto/tls"
	"io"
	"testing"

	"github.com/jackc/pgproto3/v2"
	"github.com/xdg-go/scram"

	"github.com/gpgo/gpgo"
	"github.com/gpgo/gpgo/internal/certificate"
	"github.com/gpgo/gpgo/regress/rig"
)

// dialTLS returns a peer that speaks through TLS, and the binding of the certificate that it was shown.
func dialTLS(t *testing.T, server *gpgo.Server) (*peer, scram.ChannelBinding) {
	p := dial(t, server).send(&pgproto3.SSLRequest{})
	_, err := io.ReadFull(p.Conn, make([]byte, 1))
	rig.Must(t, err)
	secure := tls.Client(p.Conn, &tls.Config{InsecureSkipVerify: true})
	rig.Must(t, secure.Handshake())
	p.Conn, p.Frontend = secure, pgproto3.NewFrontend(pgproto3.NewChunkReader(secure), secure)
	binding, err := scram.NewTLSServerEndpointBinding(new(secure.ConnectionState()))
	rig.Must(t, err)
	return p, binding
}

func TestChannelBinding(t *testing.T) {
	own, err := certificate.Keep(t.TempDir(), "")
	rig.Must(t, err)
	config := &tls.Config{GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return &own, nil }}
	server := start(t, gpgo.Config{Password: "secret", TLS: config})
	client, err := scram.SHA256.NewClient("", "secret", "")
	rig.Must(t, err)

	// A relay shows the client a certificate of its own.
	for relayed, want := range map[bool]string{false: "AuthenticationSASLFinal | AuthenticationOk", true: "FATAL 28P01"} {
		p, binding := dialTLS(t, server)
		if relayed {
			binding.Data[0]++
		}
		exchange := client.NewConversationWithChannelBinding(binding)
		first, err := exchange.Step("")
		rig.Must(t, err)
		p.send(startup()).expect("AuthenticationSASL")
		challenge, err := p.send(&pgproto3.SASLInitialResponse{AuthMechanism: "SCRAM-SHA-256-PLUS", Data: []byte(first)}).Receive()
		rig.Must(t, err)
		proof, err := exchange.Step(string(challenge.(*pgproto3.AuthenticationSASLContinue).Data))
		rig.Must(t, err)
		p.send(&pgproto3.SASLResponse{Data: []byte(proof)}).expect(want)
	}

	for _, c := range []struct{ mechanism, flag, want string }{
		{"SCRAM-SHA-256", "n", "AuthenticationSASLContinue"},
		{"SCRAM-SHA-256", "y", "FATAL 28000"},
		{"SCRAM-SHA-256", "p=tls-server-end-point", "FATAL 08P01"},
		{"SCRAM-SHA-256-PLUS", "n", "FATAL 08P01"},
		{"SCRAM-SHA-256-PLUS", "p=tls-unique", "FATAL 08P01"},
	} {
		p, _ := dialTLS(t, server)
		p.send(startup()).expect("AuthenticationSASL")
		p.send(&pgproto3.SASLInitialResponse{AuthMechanism: c.mechanism, Data: []byte(c.flag + ",,n=,r=nonce")}).expect(c.want)
	}
}
