package main

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gpgo/gpgo/source/trino"
	"github.com/gpgo/gpgo/storage/objstore"
)

func trinoConfigCommand() *cobra.Command {
	var catalog trino.Catalog
	var address, passwordFile string
	cmd := &cobra.Command{
		Use:   "trino-config",
		Short: "Print the catalog file that points a Trino cluster at a server's published tables",
		Long: "Print the catalog file that points a Trino cluster at a server's published tables.\n" +
			"The place of S3 comes from the AWS_ variables. If those have keys, the file tells Trino to take its own from the same variables.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if catalog.URL, err = catalogURL(address); err != nil {
				return err
			}
			if strings.Contains(catalog.Role, ":") {
				return errors.New("a role whose name has a colon cannot log in from Trino")
			}
			if passwordFile != "" {
				if catalog.Password, err = readPassword(passwordFile); err != nil {
					return err
				}
			}
			s3 := objstore.S3FromEnvironment()
			catalog.S3Endpoint, catalog.S3Region, catalog.S3Keys = s3.Endpoint, s3.Region, s3.AccessKeyID != ""
			_, err = fmt.Fprint(cmd.OutOrStdout(), catalog.Properties())
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&address, "http", "127.0.0.1:8181", "address or URL at which the cluster reaches what gpgo serve --http serves")
	flags.StringVar(&catalog.Database, "database", "postgres", "database whose tables the cluster reads")
	flags.StringVar(&catalog.Role, "role", "trino", "role as which the cluster logs in")
	flags.StringVar(&passwordFile, "role-password-file", "", "file with that role's password (default: Trino's variable "+trino.PasswordVariable+")")
	return cmd
}

// catalogURL gives an address the scheme that the server asks of clients there.
func catalogURL(address string) (string, error) {
	hasScheme := strings.Contains(address, "://")
	if !hasScheme {
		address = "https://" + address
	}
	u, err := url.Parse(address)
	if err != nil || u.User != nil || u.Hostname() == "" || net.ParseIP(u.Hostname()).IsUnspecified() {
		return "", errors.New("--http must be where the cluster reaches the server, such as db.example.com:8181")
	}
	if !hasScheme && isLocalHost(u.Hostname()) {
		u.Scheme = "http"
	}
	return u.String(), nil
}
